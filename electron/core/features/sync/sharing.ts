import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type PresetRow, type SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { allPresets, Resolver } from '#core/features/targets/resolve-presets.ts'
import { readConnection, syncedPresets, syncedSkills, type Share } from './state.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

export const canSync = (skill: SkillRow): boolean => isManaged(skill.kind) && !skill.missing && !skill.project

/** What the user's choice of what to share stands for right now. */
export class Sharing {
  readonly presets: PresetRow[]
  /** The whole library was a default that nobody may have chosen, so only what the remote already has is shared. */
  readonly isUnchosen: boolean
  readonly isEverything: boolean
  readonly #presetUids: Set<string>
  readonly #members: Set<string>

  constructor(ctx: Context, remote: string, share: Share) {
    const all = share !== null && 'all' in share
    this.isEverything = all && share.chosen === true
    this.isUnchosen = all && !this.isEverything
    const chosen = share && 'uids' in share ? share.uids : []
    this.#presetUids = new Set(
      this.isUnchosen ? syncedPresets(ctx, remote).map(({ preset_uid }) => preset_uid) : chosen,
    )
    this.presets = allPresets(ctx).filter(({ uid }) => this.coversPreset(uid))

    // A preset still lists a skill that has been removed, which is how its deletion comes to be shared.
    // Its Top N is no choice of the user's: usage decides it, and a teammate can raise it.
    const listed = all ? [] : this.presets.flatMap(({ members }) => parseList(members))
    this.#members = new Set(
      this.isUnchosen
        ? syncedSkills(ctx, remote).flatMap(({ base, skill_uid }) => (base && skill_uid) || [])
        : new Resolver(new Layout(ctx)).withSiblings(listed),
    )
  }

  coversPreset(uid: string): boolean {
    return this.isEverything || this.#presetUids.has(uid)
  }

  covers(uid: string): boolean {
    return this.isEverything || this.#members.has(uid)
  }

  /** True if the skill is shared by name, rather than with everything else. */
  lists(uid: string): boolean {
    return this.#members.has(uid)
  }

  pushes(skill: SkillRow): boolean {
    return this.covers(skill.uid) && canSync(skill) && !isHeld(skill)
  }
}

/** Removing a shared skill looks like tidying one's own library, so the plan says that it reaches the others. */
export function noticeSharedRemoval(draft: Draft, skills: SkillRow[]): void {
  const connection = readConnection(draft.ctx)
  if (!connection) return
  const { url, remote, share } = connection
  const sharing = new Sharing(draft.ctx, remote, share)
  const pushed = new Set(
    syncedSkills(draft.ctx, remote).flatMap(({ base, skill_uid }) => (base && skill_uid) || []),
  )
  for (const { uid, id } of skills)
    if (pushed.has(uid) && sharing.covers(uid))
      draft.notice('notice.removesShared', { skill: id, remote: withoutCredentials(url) })
}
