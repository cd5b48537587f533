export interface Row {
  work: string
  /** A row whose target is `under` has no baseline. */
  baseline?: string
  /** Milliseconds unless it says otherwise. */
  unit?: string
  /** One for each run. */
  ours: number[]
  theirs?: number[]
  /** The baseline was stopped unfinished, so its time is only a lower bound. */
  stopped?: boolean
  target: { faster: number } | { atMost: number } | { under: number }
}

export function time(work: () => unknown): number {
  const start = performance.now()
  work()
  return performance.now() - start
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]

export const p95 = (values: number[]) => values.toSorted((a, b) => a - b)[Math.ceil(0.95 * values.length) - 1]

const spread = (values: number[], unit: string) =>
  `${Math.round(median(values))} ${unit}` +
  (values.length > 1 ? ` (${Math.round(Math.min(...values))}-${Math.round(Math.max(...values))})` : '')

export function printRows(rows: Row[]) {
  console.log('| Work | Ours | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|')
  for (const { work, baseline, ours, theirs, target, stopped, unit = 'ms' } of rows) {
    if ('under' in target) {
      const verdict = median(ours) < target.under ? 'met' : 'missed'
      console.log(`| ${work} | ${spread(ours, unit)} | | | under ${target.under} | ${verdict} |`)
      continue
    }
    const more = stopped ? 'more than ' : ''
    const share = median(ours) / median(theirs)
    const [ratio, goal, met] =
      'faster' in target
        ? [`${(1 / share).toFixed(1)}× faster`, `${target.faster}× faster`, 1 / share >= target.faster]
        : [`${share.toFixed(2)}×`, `at most ${target.atMost}×`, share <= target.atMost]
    console.log(
      `| ${work} | ${spread(ours, unit)} | ${baseline}: ${more}${spread(theirs, unit)} | ${more}${ratio} | ${goal} | ${met ? 'met' : 'missed'} |`,
    )
  }
}
