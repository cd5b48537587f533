import type { Overlap } from '#shared/model/insights.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInPopulation, rankSkills } from '#core/services/ranking/standings.ts'
import { useCounter } from '#core/features/targets/measured-uses.ts'
import { toolsBySkill } from '#core/features/library/browse.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { contentsOf } from '#core/features/targets/contents.ts'
import { sameJobGroups } from './same-job.ts'

/** Each skill that could give way to the most used one of its group. Groups with a skill in use come first. */
export async function overlappingSkills(layout: Layout): Promise<Overlap[]> {
  const { ctx } = layout
  const skills = [...layout.skills.values()]
  const tools = toolsBySkill(layout, contentsOf(layout))
  const usesOf = useCounter(layout, tools)
  const ranks = new Map(rankSkills(ctx, skills).map(({ row }, rank) => [row, rank]))
  // One whose use cannot be seen may well be the most used.
  const mustStay = (skill: SkillRow): boolean => skill.pinned === 1 || usesOf(skill) === null
  const mostUsedFirst = (a: SkillRow, b: SkillRow): number =>
    b.usage_freq - a.usage_freq ||
    Number(mustStay(b)) - Number(mustStay(a)) ||
    Number(a.project !== null) - Number(b.project !== null) ||
    (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0)
  // One project's skill cannot take the place of a skill that is used elsewhere.
  const canGiveWay = (drop: SkillRow, keep: SkillRow): boolean =>
    !mustStay(drop) && (keep.project === null || keep.project === drop.project)

  // A variant's original stands for it, and an edit is no reason to drop a skill.
  const originals = skills.filter((skill) => isInPopulation(skill) && !skill.variant_of)
  const found: { uses: number; overlap: Overlap }[] = []
  for (const group of await sameJobGroups(ctx, originals)) {
    const waiting = new Set(group.toSorted((a, b) => mostUsedFirst(a.skill, b.skill)))
    for (const first of waiting) {
      waiting.delete(first)
      const { skill: keep, likeness } = first
      for (const other of waiting) {
        const { skill: drop } = other
        if (!canGiveWay(drop, keep)) continue
        waiting.delete(other)
        const similarity = likeness.get(drop.uid) ?? 0
        const overlap = { keep: keep.id, drop: drop.id, similarity, removable: isManaged(drop.kind) }
        found.push({ uses: keep.usage_freq, overlap })
      }
    }
  }
  return found.sort((a, b) => b.uses - a.uses).map(({ overlap }) => overlap)
}
