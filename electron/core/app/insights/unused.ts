import type { UnusedGroup } from '#shared/model/insights.ts'
import { DAY_MS } from '#shared/score.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { unbrokenPeriods } from '#core/services/usage/observed.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { sizedList } from '#core/features/targets/sized-list.ts'
import { ToolLists } from '#core/features/targets/tool-lists.ts'
import { placesToEmpty } from '#core/features/tidy/folders.ts'
import { FAIR_CHANCE_MS } from '#core/features/tidy/history.ts'
import { Reasons } from '#core/features/tidy/reasons.ts'
import { verdictOn } from '#core/features/tidy/verdict.ts'

/** What tidying can hide in each tool with a week of history, even if a preset holds it. Costliest group first. */
export function unusedSkills(layout: Layout): UnusedGroup[] {
  const periods = [...unbrokenPeriods(layout.ctx)].filter(([, { from, to }]) => to - from >= FAIR_CHANCE_MS)
  if (periods.length === 0) return []
  const lists = new ToolLists(layout)
  const reasons = new Reasons(lists)

  const groups = periods.flatMap(([id, { from, to }]): UnusedGroup[] => {
    const tool = layout.tools.find((each) => each.id === id)
    if (!tool) return []
    const verdict = verdictOn(lists, reasons, tool, {
      judge: reasons.judgeFor(tool, { despiteChoices: true }),
    })
    const kept = new Set(verdict.placed.flatMap(({ reason, skill }) => (reason ? skill : [])))
    const canEmpty = placesToEmpty([verdict])
    const unused = verdict.unwanted.filter(
      ({ skill, entry }) => !kept.has(skill) && (findClient(id)?.levers || canEmpty.has(entry.at)),
    )
    if (unused.length === 0) return []
    const places = new Set(unused.map(({ entry }) => entry.at))
    const listed = sizedList(lists, tool, null).entries.filter(({ at }) => places.has(at))
    return [
      {
        tool: id,
        toolName: tool.name,
        project: null,
        observedDays: Math.floor((to - from) / DAY_MS),
        skills: [...new Set(unused.map(({ skill }) => skill.id))].sort(),
        tokens: listed.reduce((sum, { tokens }) => sum + tokens, 0),
      },
    ]
  })
  return groups.sort((a, b) => b.tokens - a.tokens)
}
