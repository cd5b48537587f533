import type { Insights } from '#shared/model/insights.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { failedPatrols } from '#core/features/regression/patrols.ts'
import { healthAlerts } from '#core/features/runnable/health/alerts.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { dailyUse } from './daily-use.ts'
import { failingSkills } from './failing.ts'
import { ourLinks } from './links.ts'
import { overlappingSkills } from './overlapping.ts'
import { retirableSkills } from './retirable.ts'
import { unusedSkills } from './unused.ts'

/** `days` is the span of the chart alone. The advice rests on all the evidence there is. */
export async function getInsights(ctx: Context, { days }: { days: number }): Promise<Insights> {
  const layout = new Layout(ctx)
  const links = ourLinks(layout)
  // In a large library each takes a while, so other commands get a turn in between.
  const use = dailyUse(layout, days)
  await ctx.job.step('ranking', 1, 4)
  const unused = unusedSkills(layout)
  await ctx.job.step('ranking', 2, 4)
  const failing = failingSkills(layout, links)
  await ctx.job.step('ranking', 3, 4)
  return {
    ...use,
    unused,
    failing,
    retirable: retirableSkills(layout, links),
    failedPatrols: failedPatrols(ctx),
    healthAlerts: healthAlerts(ctx),
    overlapping: await overlappingSkills(layout),
  }
}
