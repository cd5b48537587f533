import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '../context.ts'
import { isHeld } from '../library/skills.ts'
import { allPresets, findPreset, Resolver } from '../presets/resolve.ts'
import { parseList, type PresetRow, type SkillRow } from '../storage/rows.ts'
import { Layout } from '../targets/layout.ts'
import type { Share } from './state.ts'

export const canSync = (skill: SkillRow): boolean => isManaged(skill.kind) && !skill.missing && !skill.project

/** What the user's choice of what to share stands for right now. */
export class Sharing {
  readonly presets: PresetRow[]
  readonly #everything: boolean
  readonly #members: Set<string>

  constructor(ctx: Context, share: Share) {
    const names = share && 'presets' in share ? share.presets : []
    this.#everything = share !== null && 'all' in share
    this.presets = this.#everything ? allPresets(ctx) : names.flatMap((name) => findPreset(ctx, name) ?? [])
    const resolver = new Resolver(new Layout(ctx))
    const chosen = this.#everything ? [] : this.presets
    // A preset still lists a skill that has been removed, which is how its deletion comes to be shared.
    this.#members = new Set(
      chosen.flatMap((preset) => [...parseList(preset.members), ...resolver.forPreset(preset, null).keys()]),
    )
  }

  covers(uid: string): boolean {
    return this.#everything || this.#members.has(uid)
  }

  pushes(skill: SkillRow): boolean {
    return this.covers(skill.uid) && canSync(skill) && !isHeld(skill)
  }
}
