import type { MessageCode } from '#shared/messages.ts'
import type { Comparison, Gain, Regression } from '#shared/model/optimize.ts'
import { chanceOfWins, deviationOf, meanOf } from '#core/foundation/base/statistics.ts'

/** A candidate that is no better opens the gate at most this often. */
export const FALSE_OPENING_RATE = 0.025

/** With one of these, something could have regressed unseen. */
const GAPS = new Set<MessageCode>(['regress.runsLost', 'regress.contractUntested'])

/**
 * Counts cases, not runs: at the lowest temperature a model repeats itself, so three runs of one case are not
 * independent. A few cases that agree have no spread at all, so an exact sign test must pass too. The best of
 * several candidates has had several chances to be lucky, so they share the allowed rate.
 */
export function gainOf(comparisons: Comparison[], candidates = 1): Gain | null {
  // The real agent's result, which comes later, takes the place of the simulated one.
  const byCase = new Map(
    comparisons.flatMap(({ layer, cases }) =>
      cases.flatMap(({ case: id, gain }) =>
        gain === undefined ? [] : [[`${layer === 'trigger'} ${id}`, gain] as const],
      ),
    ),
  )
  const gains = [...byCase.values()]
  if (gains.length === 0) return null
  const mean = meanOf(gains)
  const deviation = deviationOf(gains) / Math.sqrt(gains.length)
  const [rose, fell] = [gains.filter((gain) => gain > 0).length, gains.filter((gain) => gain < 0).length]
  const isBeyondLuck = rose > fell && chanceOfWins(rose, fell) / 2 <= FALSE_OPENING_RATE / candidates
  return { mean, deviation, cases: gains.length, clear: mean > 2 * deviation && isBeyondLuck }
}

/** Any drop at all. One too small to fail a candidate is still for a person to weigh. */
export const hasLowerCase = ({ comparisons }: Regression): boolean =>
  comparisons.some(({ cases }) => cases.some(({ candidate, current }) => candidate < current))

/** Whether the evidence is enough to merge without review. The setting, and `mutable`, are the caller's to check. */
export const opensGate = (regression: Regression): boolean =>
  regression.verdict === 'pass' &&
  regression.gain?.clear === true &&
  !hasLowerCase(regression) &&
  !regression.notices.some(({ code }) => GAPS.has(code))
