import type { BenchmarkRun, Estimate } from '#shared/model/testing.ts'
import {
  chanceOfPasses,
  chanceOfWins,
  estimateDifference,
  estimateRate,
  type Tally,
} from '#core/foundation/base/statistics.ts'

/** Identical versions are called different at most this often, by both tests together. */
const ERROR_RATE = 0.05
/** The part of it that goes to the comparator, if there is one. */
const COMPARATOR_SHARE = 0.01

/** A skill can retire once a gain in pass rate of more than this is ruled out. */
export const RETIRE_MARGIN = 0.15
/** Cases that fail either way show that they are hard, and not that the skill is needless. */
const RETIRE_PASS_RATE = 0.8

interface Finding extends Pick<BenchmarkRun, 'difference' | 'conclusion'> {
  /** The pass rates alone gave no conclusion. */
  byComparator: boolean
  /** Whether the second side does as well as the first. */
  asGood: 'shown' | 'too-few-runs' | 'no'
}

/** In one case: 1 if the first side passed in at least half the runs more, -1 for the reverse, else 0. */
export function leaningOf([first, second]: [Tally, Tally]): number {
  const gap = 2 * (first.passed * second.runs - second.passed * first.runs)
  return Math.abs(gap) >= first.runs * second.runs ? Math.sign(gap) : 0
}

/** The interval is approximate and the test is exact, so the test settles which side of zero it is on. */
function agreeing({ mean, low, high }: Estimate, sign: number): Estimate {
  if (sign === 0) return { mean, low: Math.min(low, 0), high: Math.max(high, 0) }
  return sign > 0 ? { mean, low: Math.max(low, 0), high } : { mean, low, high: Math.min(high, 0) }
}

export function conclude(tallies: [Tally, Tally][], preference: BenchmarkRun['preference']): Finding {
  const cases = tallies.filter((sides) => sides.every(({ runs }) => runs > 0))
  const first = estimateRate(cases.map(([side]) => side))
  const second = estimateRate(cases.map(([, side]) => side))
  if (!first || !second)
    return { difference: null, conclusion: 'no-clear-difference', byComparator: false, asGood: 'no' }

  const difference = estimateDifference(first, second)
  // Sums of thirds do not cancel exactly.
  const direction = Math.sign(Math.round(difference.mean * 1e9))
  const byPasses = chanceOfPasses(cases) <= ERROR_RATE - (preference ? COMPARATOR_SHARE : 0) ? direction : 0
  const liked = preference ? Math.sign(preference.first - preference.second) : 0
  const isLiked = preference !== null && chanceOfWins(preference.first, preference.second) <= COMPARATOR_SHARE
  const sign = byPasses || (isLiked && liked !== -direction ? liked : 0)

  const looksAsGood =
    sign <= 0 &&
    liked <= 0 &&
    second.mean >= RETIRE_PASS_RATE &&
    difference.mean < RETIRE_MARGIN &&
    cases.length === tallies.length &&
    cases.every((sides) => leaningOf(sides) <= 0)
  const evidence = difference.high <= RETIRE_MARGIN ? 'shown' : 'too-few-runs'
  return {
    difference: agreeing(difference, byPasses),
    conclusion: sign === 0 ? 'no-clear-difference' : sign > 0 ? 'better' : 'worse',
    byComparator: sign !== byPasses,
    asGood: looksAsGood ? evidence : 'no',
  }
}

/** False if even all passes against all failures could be chance. */
export function canConclude(cases: number, repeats: number, hasComparator: boolean): boolean {
  const extreme = Array.from({ length: cases }, (): [Tally, Tally] => [
    { passed: repeats, runs: repeats },
    { passed: 0, runs: repeats },
  ])
  return conclude(extreme, hasComparator ? { first: 0, second: 0, ties: 0 } : null).conclusion === 'better'
}
