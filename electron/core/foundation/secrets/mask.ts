import type { Context } from '#core/foundation/context/context.ts'
import { findSecrets, replaceSecrets } from './detect.ts'
import { clearedIn } from './false-alarms.ts'
import { heldSecrets, spellingsOf } from './held.ts'
import { isDistinctive, isExample } from './placeholders.ts'
import { SkillSecrets } from './skill.ts'

export interface Mask {
  /** Puts a marker in place of each secret. `path` says what kind of file the text is from. */
  hide: (text: string, path?: string) => string
  /** Puts the secrets back. Parse JSON first, since a secret may hold quotes or line breaks. */
  restore: (text: string) => string
  /** From now on, hides the secrets in this skill's files wherever they stand. The next `hide` reads the files. */
  learn: (folder: string) => void
}

export const MARKER = /SECRET_\d+_HIDDEN/g

/** Keeps secrets from a model. Within one mask, a secret always has the same marker. */
export function createMask(ctx: Context): Mask {
  const isCleared = clearedIn(ctx)
  const markers = new Map<string, string>()
  const secrets = new Map<string, string>()
  /** Once a secret has been seen beside its name, it is also hidden where it stands alone. */
  const known = new Set(heldSecrets(ctx.env, ctx.keys))
  /** Markers that a text already had, which we must not use for a secret. */
  const taken = new Set<string>()
  const unread: string[] = []
  let count = 0

  function markerOf(secret: string): string {
    let marker = markers.get(secret)
    while (!marker || (taken.has(marker) && !secrets.has(marker))) marker = `SECRET_${++count}_HIDDEN`
    markers.set(secret, marker)
    secrets.set(marker, restore(secret))
    return marker
  }

  const restore = (text: string): string => text.replaceAll(MARKER, (marker) => secrets.get(marker) ?? marker)

  function hide(text: string, path?: string): string {
    for (const folder of unread.splice(0))
      for (const value of new SkillSecrets(ctx, folder).known) known.add(value)
    for (const marker of text.match(MARKER) ?? []) taken.add(marker)
    const search = () => findSecrets(text, { path, known, isCleared })
    const [first, knownBefore] = [search(), known.size]
    for (const { value, sure, isGuess } of first)
      if (!isGuess && (isDistinctive(value) || (sure && !isExample(value))))
        for (const spelling of spellingsOf(value)) known.add(spelling)
    return replaceSecrets(text, known.size > knownBefore ? search() : first, ({ value }) => markerOf(value))
  }

  return { hide, restore, learn: (folder) => void unread.push(folder) }
}

/** SKILL.md as an agent is served it. Given the same text again, it restores what the agent sends back. */
export function maskedEntry(
  ctx: Context,
  folder: string,
  text: string,
): Pick<Mask, 'restore'> & { text: string } {
  const { hide, restore, learn } = createMask(ctx)
  learn(folder)
  return { text: hide(text), restore }
}
