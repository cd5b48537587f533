import type { ToolEffect } from '#shared/model/plan.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'

/** What comes and goes between two lists. A skill that gives way to another of its name, as a merged copy does, is neither. */
export function comingAndGoing(before: SkillRow[], after: SkillRow[]): Pick<ToolEffect, 'added' | 'removed'> {
  const without = (skills: SkillRow[], others: SkillRow[]): SkillRow[] => {
    const names = new Set(others.map(({ link_name }) => link_name))
    return skills.filter(({ link_name }) => !names.has(link_name))
  }
  return {
    added: without(after, before).map(({ id }) => id),
    removed: without(before, after).map(({ id, last_used }) => ({ id, lastUsed: last_used })),
  }
}
