import type { UnusedGroup } from '#shared/model/insights.ts'
import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import { measuredTools, unbrokenPeriods } from '#core/services/usage/observed.ts'
import { rememberedUses } from '#core/services/usage/summary.ts'
import type { Use } from '#core/services/usage/uses.ts'
import type { Layout, Target } from '#core/features/targets/layout.ts'
import { Resolver } from '#core/features/targets/resolve-presets.ts'
import { sizedList } from '#core/features/targets/sized-list.ts'
import { ToolLists } from '#core/features/targets/tool-lists.ts'
import { requireTool } from '#core/kernel/tools/catalogue.ts'
import { linkedSince, type Link, type Links } from './links.ts'

/** The least time that a skill must have been on offer, while its tool's use was observed. */
const FAIR_CHANCE_MS = 7 * DAY_MS

/** Skills that we linked and that no reader of their folder has asked for, costliest group first. */
export function unusedSkills(layout: Layout, links: Links, uses: Use[]): UnusedGroup[] {
  const { ctx } = layout
  const periods = unbrokenPeriods(ctx)
  const measured = measuredTools(ctx)
  const resolver = new Resolver(layout)
  const lists = new ToolLists(layout)
  const windowStart = ctx.now() - USAGE_WINDOW_DAYS * DAY_MS
  const recent = [...uses, ...rememberedUses(ctx)].filter(({ at }) => at >= windowStart)

  function groupOf(target: Target, held: Link[]): UnusedGroup[] {
    const { tool, project, dir } = target
    const readers = (layout.folderAt(dir)?.readers ?? []).map(({ id }) => id)
    // Unlinking takes a skill from every reader, and one whose use cannot be read may need it every day.
    if (readers.some((id) => !measured.has(id))) return []
    // A shared folder such as `.agents/skills` is no program, and is judged by one that reads it.
    const observer = (tool.folderOnly ? readers : [tool.id]).find((id) => periods.has(id))
    const period = periods.get(observer ?? '')
    if (observer === undefined || !period || period.to - period.from < FAIR_CHANCE_MS) return []

    const used = new Set(
      recent.filter((use) => use.tool === observer || readers.includes(use.tool)).map(({ uid }) => uid),
    )
    const cutoff = period.to - FAIR_CHANCE_MS
    const tooNew = linkedSince(ctx, cutoff)
    const spared = held
      .filter(
        ({ skill, path }) => skill.pinned || skill.manual_only || skill.added_at > cutoff || tooNew.has(path),
      )
      .map(({ skill }) => skill.uid)
    const needed = new Set(resolver.withSiblings([...used, ...spared]))
    const unused = held.map(({ skill }) => skill).filter(({ uid }) => !needed.has(uid))
    if (unused.length === 0) return []
    return [
      {
        tool: tool.id,
        toolName: tool.name,
        project,
        observedDays: Math.floor((period.to - period.from) / DAY_MS),
        skills: unused.map(({ id }) => id).sort(),
        tokens: sizedList(lists, requireTool(layout.tools, observer), project)
          .entries.filter(
            ({ uid, folder }) => folder.dir === dir && unused.some((skill) => skill.uid === uid),
          )
          .reduce((sum, { tokens }) => sum + tokens, 0),
      },
    ]
  }

  return [...links].flatMap(([target, held]) => groupOf(target, held)).sort((a, b) => b.tokens - a.tokens)
}
