import type { Insights, UseSeries } from '#shared/model/insights.ts'
import { lastDays, dayOf } from '#core/foundation/base/days.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath, selfAndParents } from '#core/foundation/disk/locate.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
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

export function dailyUse(layout: Layout, uses: Use[], count: number): Pick<Insights, 'days' | 'uses'> {
  const now = layout.ctx.now()
  const days = lastDays(now, count)
  const columns = new Map(days.map((day, column) => [day, column]))
  const charted = uses.flatMap((use) => {
    const column = columns.get(dayOf(Math.min(use.at, now)))
    return use.loaded && column !== undefined ? [{ use, column }] : []
  })

  function seriesOf(key: string | null, members: typeof charted): UseSeries {
    const counts = days.map(() => 0)
    for (const { column } of members) counts[column] = (counts[column] ?? 0) + 1
    return { key, total: members.length, counts }
  }

  function splitBy(keyOf: (use: Use) => string | null): UseSeries[] {
    const groups = [...Map.groupBy(charted, ({ use }) => keyOf(use))]
    const top = groups
      .filter(([key]) => key !== null)
      .sort(([a, first], [b, second]) => second.length - first.length || ((a ?? '') < (b ?? '') ? -1 : 1))
      .slice(0, MAX_SERIES)
    const rest = groups.filter((group) => !top.includes(group)).flatMap(([, members]) => members)
    const series = top.map(([key, members]) => seriesOf(key, members))
    return rest.length > 0 ? [...series, seriesOf(null, rest)] : series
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
