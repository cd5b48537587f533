import { join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { message, type Message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import { LINUX } from '#core/foundation/base/platform.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { portableName } from '#core/foundation/disk/portable.ts'

/** Names that are one folder on this system: macOS and Windows ignore letter case. */
export const nameKey = (name: string): string => (LINUX ? name.normalize() : fold(name))

/** True if the name, in any script, can be a visible folder. Windows also refuses the names of its devices. */
export const isFolderName = (name: string): boolean =>
  /^[^.\s]/.test(name) && !/[\p{Cc}/\\:*?"<>|]|[. ]$/u.test(name) && Buffer.byteLength(name) <= 240

export function firstFree(name: string, isTaken: (candidate: string) => boolean): string {
  let candidate = name
  for (let suffix = 2; isTaken(candidate); suffix++) candidate = `${name}-${suffix}`
  return candidate
}

/**
 * Hands out library ids that every system can hold: the name itself if it can, with a suffix if another id differs
 * at most by case or Unicode form. The id of a skill that is not adopted counts as free.
 */
export function idAllocator(
  ctx: Context,
  skills: readonly Pick<SkillRow, 'id' | 'kind'>[],
  isVacant = (path: string): boolean => !entryAt(path),
): (name: string) => string {
  const taken = new Set(skills.filter(({ kind }) => isManaged(kind)).map(({ id }) => fold(id)))
  return (name) => {
    // A dot folder in the library is not a skill.
    const visible = portableName(name.replace(/^\.+/, '')) || 'skill'
    const id = firstFree(visible, (each) => taken.has(fold(each)) || !isVacant(join(ctx.paths.skills, each)))
    taken.add(fold(id))
    return id
  }
}

/** Says why a skill's id is not its name. */
export const describeNewId = (name: string, skill: string): Message =>
  message(portableName(name) === name ? 'notice.keptBoth' : 'notice.portableId', { name, skill })
