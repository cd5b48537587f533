export interface Row {
  work: string
  baseline: string
  /** Milliseconds, one for each run. */
  ours: number[]
  theirs: number[]
  target: { faster: number } | { atMost: number }
}

export function time(work: () => unknown): number {
  const start = performance.now()
  work()
  return performance.now() - start
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]

const spread = (values: number[]) =>
  `${Math.round(median(values))} ms (${Math.round(Math.min(...values))}-${Math.round(Math.max(...values))})`

export function printRows(rows: Row[]) {
  console.log('| Work | Ours | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|')
  for (const { work, baseline, ours, theirs, target } of rows) {
    const share = median(ours) / median(theirs)
    const [ratio, goal, met] =
      'faster' in target
        ? [`${(1 / share).toFixed(1)}× faster`, `${target.faster}× faster`, 1 / share >= target.faster]
        : [`${share.toFixed(2)}×`, `at most ${target.atMost}×`, share <= target.atMost]
    console.log(
      `| ${work} | ${spread(ours)} | ${baseline}: ${spread(theirs)} | ${ratio} | ${goal} | ${met ? 'met' : 'missed'} |`,
    )
  }
}
