import { basename } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertPresent, requireSkills, skillAtPath } from '#core/kernel/skills/skills.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { requirePreset, Resolver } from '#core/features/targets/resolve-presets.ts'
import { surroundingsOf } from '#core/features/targets/surroundings.ts'

/** The skills that were asked for, by id or as a preset's own members. */
export function chosenSkills(draft: Draft, layout: Layout, ids: string[] = [], preset?: string): SkillRow[] {
  const { ctx } = draft
  const uids = new Set(requireSkills(ctx, ids).map((skill) => assertPresent(skill).uid))
  const members = preset === undefined ? [] : new Resolver(layout).forPreset(requirePreset(ctx, preset), null)
  for (const [uid, why] of members) if (why !== 'sibling') uids.add(uid)
  const skills = layout.skillsOf(uids)
  for (const { id, missing } of skills) if (missing) draft.notice('notice.missingSkipped', { skill: id })
  return skills.filter(({ missing }) => !missing)
}

/** The other skills that these refer to, directly or not. A neighbouring folder that is not a skill is only reported. */
export function siblingsOf(draft: Draft, layout: Layout, chosen: SkillRow[]): SkillRow[] {
  const managed = chosen.filter(({ kind }) => isManaged(kind)).map(({ uid }) => uid)
  const all = new Set([...chosen, ...layout.skillsOf(new Resolver(layout).withSiblings(managed))])
  for (const skill of all) {
    if (skill.kind === 'library') continue
    for (const path of surroundingsOf(skill.path).neighbours) {
      if (all.values().some(({ link_name }) => link_name === basename(path))) continue
      const sibling = layout.skills.get(skillAtPath(draft.ctx, realPath(path))?.uid ?? '')
      if (sibling && !sibling.missing) all.add(sibling)
      else draft.notice('export.neighbourLeftOut', { skill: skill.id, path })
    }
  }
  return [...all].slice(chosen.length)
}

export function assertDistinctNames(skills: SkillRow[]): void {
  // The export may be unpacked on a system where these names are one folder.
  for (const [first, second] of Map.groupBy(skills, (skill) => fold(skill.link_name)).values()) {
    if (first && second)
      throw new Refusal('export.sameName', { name: first.link_name, first: first.id, second: second.id })
  }
}
