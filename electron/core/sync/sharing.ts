import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '../context.ts'
import { isHeld } from '../library/skills.ts'
import { allPresets, findPreset, Resolver } from '../presets/resolve.ts'
import { parseList, type PresetRow, type SkillRow } from '../storage/rows.ts'
import { Layout } from '../targets/layout.ts'
import { syncedPresets, type Share } from './state.ts'

export const canSync = (skill: SkillRow): boolean => isManaged(skill.kind) && !skill.missing && !skill.project

/** By its name on the remote first, so that renaming presets here never changes what is shared. */
export function sharedPreset(ctx: Context, remote: string, name: string): PresetRow | undefined {
  const row = syncedPresets(ctx, remote).find((each) => fold(each.name) === fold(name))
  return allPresets(ctx).find(({ uid }) => uid === row?.preset_uid) ?? findPreset(ctx, name)
}

/** What the user's choice of what to share stands for right now. */
export class Sharing {
  readonly presets: PresetRow[]
  readonly #everything: boolean
  readonly #members: Set<string>

  constructor(ctx: Context, remote: string, share: Share) {
    const names = share && 'presets' in share ? share.presets : []
    this.#everything = share !== null && 'all' in share
    this.presets = this.#everything
      ? allPresets(ctx)
      : names.flatMap((name) => sharedPreset(ctx, remote, name) ?? [])
    const resolver = new Resolver(new Layout(ctx))
    const chosen = this.#everything ? [] : this.presets
    // A preset still lists a skill that has been removed, which is how its deletion comes to be shared.
    // Its Top N is no choice of the user's: usage decides it, and a teammate can raise it.
    this.#members = new Set(resolver.withSiblings(chosen.flatMap(({ members }) => parseList(members))))
  }

  covers(uid: string): boolean {
    return this.#everything || this.#members.has(uid)
  }

  /** True if the skill is shared by a preset, rather than with everything else. */
  lists(uid: string): boolean {
    return this.#members.has(uid)
  }

  pushes(skill: SkillRow): boolean {
    return this.covers(skill.uid) && canSync(skill) && !isHeld(skill)
  }
}
