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
  return {
    ...dailyUse(layout, days),
    unused: unusedSkills(layout),
    failing: failingSkills(layout, links),
    retirable: retirableSkills(layout, links),
    failedPatrols: failedPatrols(ctx),
    healthAlerts: healthAlerts(ctx),
    overlapping: await overlappingSkills(layout),
  }
}
