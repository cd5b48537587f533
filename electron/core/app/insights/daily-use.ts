import type { Insights, UseSeries } from '#shared/model/insights.ts'
import { lastDays } from '#core/foundation/base/days.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath, selfAndParents } from '#core/foundation/disk/locate.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { countUses } from '#core/services/usage/counting.ts'
import { runsAsUses } from '#core/services/usage/runs.ts'
import type { Use } from '#core/services/usage/uses.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { repositoryAround } from '../../foundation/git/worktrees.ts'

const MAX_SERIES = 8

/** A working folder belongs to the nearest known project, or else to its repository. */
function projectFinder(ctx: Context): (cwd: string) => string {
  const known = new Set(knownProjects(ctx))
  const found = new Map<string, string>()
  return (cwd) => {
    let project = found.get(cwd)
    if (project === undefined) {
      const real = inRepository(ctx, realPath(cwd))
      project = selfAndParents(real).find((folder) => known.has(folder)) ?? repositoryAround(real) ?? real
      found.set(cwd, project)
    }
    return project
  }
}

/** `column` is the day's place in the chart. */
type Count = Pick<Use, 'uid' | 'tool' | 'cwd'> & { column: number; uses: number }

const ON_DAY = `SELECT uid, tool, cwd, @column AS "column", count(*) AS uses FROM sm_uses INDEXED BY sm_uses_at
  WHERE loaded AND at >= @from AND at < @to GROUP BY uid, tool, cwd`

/** A use that is dated in the future counts for today. */
function countsOn(ctx: Context, days: string[]): Count[] {
  countUses(ctx)
  const starts = days.map((day) => new Date(`${day}T00:00`).getTime())
  const loads = starts.flatMap((from, column) =>
    ctx.db.all<Count>(ON_DAY, { column, from, to: starts[column + 1] ?? Infinity }),
  )
  const runs = runsAsUses(ctx).alone.flatMap(({ uid, tool, at }) => {
    const column = starts.findLastIndex((start) => start <= at)
    return column < 0 ? [] : { uid, tool, cwd: null, column, uses: 1 }
  })
  return [...loads, ...runs]
}

export function dailyUse(layout: Layout, count: number): Pick<Insights, 'days' | 'uses'> {
  const days = lastDays(layout.ctx.now(), count)
  const charted = countsOn(layout.ctx, days)

  function seriesOf(key: string | null, members: Count[]): UseSeries {
    const counts = days.map(() => 0)
    for (const { column, uses } of members) counts[column] = (counts[column] ?? 0) + uses
    return { key, total: counts.reduce((sum, uses) => sum + uses, 0), counts }
  }

  function splitBy(keyOf: (count: Count) => string | null): UseSeries[] {
    const groups = [...Map.groupBy(charted, keyOf)]
    const top = groups
      .flatMap(([key, members]) => (key === null ? [] : seriesOf(key, members)))
      .sort((a, b) => b.total - a.total || ((a.key ?? '') < (b.key ?? '') ? -1 : 1))
      .slice(0, MAX_SERIES)
    const rest = groups.flatMap(([key, members]) => (top.some((series) => series.key === key) ? [] : members))
    return rest.length > 0 ? [...top, seriesOf(null, rest)] : top
  }

  const projectOf = projectFinder(layout.ctx)
  return {
    days,
    uses: {
      skill: splitBy(({ uid }) => layout.skills.get(uid)?.id ?? null),
      tool: splitBy(({ tool }) => tool),
      project: splitBy(({ cwd }) => (cwd === null ? null : projectOf(cwd))),
    },
  }
}
