import type { Overlap } from '#shared/model/insights.ts'
import { isManaged } from '#shared/model/skill.ts'
import { isInPopulation, rankSkills } from '#core/services/ranking/standings.ts'
import { measuredTools, usesIfMeasured } from '#core/services/usage/observed.ts'
import { toolsBySkill } from '#core/features/library/browse.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { contentsOf } from '#core/features/targets/contents.ts'

const MIN_SIMILARITY = 0.7

/** Each skill with its closest neighbour, most alike first. */
export function overlappingPairs(layout: Layout): Overlap[] {
  const { ctx, skills } = layout
  const [tools, measured] = [toolsBySkill(layout, contentsOf(layout)), measuredTools(ctx)]
  const ranks = new Map(rankSkills(ctx, [...skills.values()]).map(({ row }, rank) => [row, rank]))
  const pairs = new Map<string, Overlap>()
  for (const [skill, rank] of ranks) {
    // Its original stands for it, and an edit is no reason to drop a skill.
    if (skill.variant_of) continue
    const other = skills.get(skill.closest_uid ?? '')
    const similarity = 1 - (skill.uniqueness ?? 1)
    if (!other || similarity < MIN_SIMILARITY || !isInPopulation(skill) || !isInPopulation(other)) continue
    const [keep, drop] = rank < (ranks.get(other) ?? 0) ? [skill, other] : [other, skill]
    // One project's skill cannot take the place of a skill that is used elsewhere.
    if (drop.pinned || (keep.project !== null && keep.project !== drop.project)) continue
    // It may rank lower only because its use cannot be seen.
    if (usesIfMeasured(drop.usage_freq, tools.get(drop.uid), measured) === null) continue
    const overlap = { keep: keep.id, drop: drop.id, similarity, removable: isManaged(drop.kind) }
    pairs.set(`${keep.uid} ${drop.uid}`, overlap)
  }
  return [...pairs.values()].sort((a, b) => b.similarity - a.similarity)
}
