import type { Estimate } from '#shared/model/testing.ts'

/** The graded runs of one case on one side. */
export interface Tally {
  passed: number
  runs: number
}

const Z = 1.959964

/** Student's 97.5% quantiles for 1 to 5 degrees of freedom, where the series below is too low. */
const T_SMALL = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706]

const tQuantile = (freedom: number): number =>
  T_SMALL[freedom - 1] ??
  Z +
    (Z ** 3 + Z) / (4 * freedom) +
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / (96 * freedom ** 2) +
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / (384 * freedom ** 3)

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)
export const meanOf = (values: number[]): number => sum(values) / values.length

export function deviationOf(values: number[]): number {
  const mean = meanOf(values)
  return values.length < 2
    ? 0
    : Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1))
}

/** Student's interval for an amount that cannot be negative. One value says nothing of the spread. */
export function estimateAmount(values: number[]): Estimate | null {
  if (values.length < 2) return null
  const mean = meanOf(values)
  const margin = (tQuantile(values.length - 1) * deviationOf(values)) / Math.sqrt(values.length)
  return { mean, low: Math.max(0, mean - margin), high: mean + margin }
}

/**
 * Wilson's interval, with the continuity correction that few runs need. Each case weighs the same, so that losing
 * runs of a hard case to errors raises no rate.
 */
export function estimateRate(tallies: Tally[]): Estimate | null {
  const graded = tallies.filter(({ runs }) => runs > 0)
  if (graded.length === 0) return null
  const mean = meanOf(graded.map(({ passed, runs }) => passed / runs))
  const size = graded.length ** 2 / sum(graded.map(({ runs }) => 1 / runs))
  const pull = Z ** 2 / size
  const bound = (side: -1 | 1): number => {
    const rate = Math.min(1, Math.max(0, mean + side / (2 * size)))
    return (rate + pull / 2 + side * Z * Math.sqrt((rate * (1 - rate) + pull / 4) / size)) / (1 + pull)
  }
  return { mean, low: mean === 0 ? 0 : bound(-1), high: mean === 1 ? 1 : bound(1) }
}

/** Newcombe's interval for the first rate less the second. */
export function estimateDifference(first: Estimate, second: Estimate): Estimate {
  const mean = first.mean - second.mean
  return {
    mean,
    low: mean - Math.hypot(first.mean - first.low, second.high - second.mean),
    high: mean + Math.hypot(first.high - first.mean, second.mean - second.low),
  }
}

function choose(from: number, count: number): number {
  let ways = count > from || count < 0 ? 0 : 1
  for (let step = 1; step <= count; step++) ways = (ways * (from - count + step)) / step
  return ways
}

/** Given the chances of each count, those of the sum of two independent counts. */
function convolve(first: number[], second: number[]): number[] {
  const chances = Array.from({ length: first.length + second.length - 1 }, () => 0)
  for (const [i, a] of first.entries()) {
    for (const [j, b] of second.entries()) chances[i + j] = (chances[i + j] ?? 0) + a * b
  }
  return chances
}

/** Two-sided. */
function chanceOf(observed: number, distributions: number[][]): number {
  const chances = distributions.reduce(convolve, [1])
  return Math.min(1, 2 * sum(chances.slice(0, observed + 1)), 2 * sum(chances.slice(observed)))
}

/** Fisher's exact test, by case: the chance of so uneven a split, were each case's passes dealt to the sides at random. */
export const chanceOfPasses = (cases: [Tally, Tally][]): number =>
  chanceOf(
    sum(cases.map(([first]) => first.passed)),
    cases.map(([first, second]) => {
      const [runs, passed] = [first.runs + second.runs, first.passed + second.passed]
      return Array.from(
        { length: first.runs + 1 },
        (_, own) =>
          (choose(passed, own) * choose(runs - passed, first.runs - own)) / choose(runs, first.runs),
      )
    }),
  )

/** The exact sign test. */
export const chanceOfWins = (first: number, second: number): number =>
  chanceOf(
    first,
    Array.from({ length: first + second }, () => [0.5, 0.5]),
  )

export interface Count {
  calls: number
  errors: number
}

/** For thousands of calls, where `choose` would overflow. */
function logChoose(from: number, chosen: number): number {
  let sum = 0
  for (let step = 1; step <= Math.min(chosen, from - chosen); step++)
    sum += Math.log((from - step + 1) / step)
  return sum
}

/** How often `suspect` would get this many of all the errors or more, if both were alike: Fisher's exact test, one-sided. */
export function chanceOfErrors(suspect: Count, usual: Count): number {
  const errors = suspect.errors + usual.errors
  let log =
    logChoose(suspect.calls, suspect.errors) +
    logChoose(usual.calls, usual.errors) -
    logChoose(suspect.calls + usual.calls, errors)
  let chance = 0
  for (let own = suspect.errors; own <= Math.min(errors, suspect.calls); own++) {
    chance += Math.exp(log)
    log += Math.log(((suspect.calls - own) * (errors - own)) / ((own + 1) * (usual.calls - errors + own + 1)))
  }
  return chance
}
