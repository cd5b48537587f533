import type { Overview } from '#shared/model/app.ts'
import type { InsightDimension, Insights } from '#shared/model/insights.ts'

export interface Series {
  key: string | null
  name: string
  total: number
  /** Which of the chart's colours it has. */
  colour: number | 'others'
}

export interface Day {
  /** Local midnight. */
  start: number
  /** One for each series. `null` is a day before observation began, which is not a day without use. */
  counts: (number | null)[]
  total: number | null
}

export interface Timeline {
  series: Series[]
  days: Day[]
}

export function timelineOf(
  insights: Pick<Insights, 'days' | 'uses'>,
  dimension: InsightDimension,
  observed: Overview['observed'],
  nameOf: (key: string | null) => string,
): Timeline {
  const uses = insights.uses[dimension]
  const days = insights.days.map((date, index): Day => {
    const end = new Date(`${date}T23:59:59.999`).getTime()
    const watched = observed.filter(({ since }) => since <= end).map(({ tool }) => tool)
    const isWatched = (key: string | null) =>
      dimension === 'tool' && key !== null ? watched.includes(key) : watched.length > 0
    const counts = uses.map(({ key, counts: daily }) => daily[index] || (isWatched(key) ? 0 : null))
    const total = counts.reduce<number>((sum, count) => sum + (count ?? 0), 0)
    return {
      start: new Date(`${date}T00:00`).getTime(),
      counts,
      total: total || (isWatched(null) ? 0 : null),
    }
  })
  const series = uses.map(({ key, total }, index): Series => ({
    key,
    name: nameOf(key),
    total,
    colour: key === null ? 'others' : index,
  }))
  return { series, days }
}

const MAX_STEPS = 4

/** Round, whole numbers from 0 to at least `peak`. */
export function axisTicks(peak: number): number[] {
  const least = Math.max(1, peak / MAX_STEPS)
  const magnitude = 10 ** Math.floor(Math.log10(least))
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= least) ?? 10)
  return Array.from({ length: Math.max(1, Math.ceil(peak / step)) + 1 }, (_, index) => index * step)
}
