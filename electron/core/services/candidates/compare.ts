import {
  FEWEST_TRIAL_USES,
  type Decider,
  type TrialComparison,
  type TrialSide,
  type TrialVersion,
} from '#shared/model/trials.ts'
import { estimateDifference, estimateRate } from '#core/foundation/base/statistics.ts'

/** One use or call of one version. */
export interface Outcome {
  version: TrialVersion
  good: boolean
  decidedBy: Decider
}

function sideOf(outcomes: Outcome[], version: TrialVersion): TrialSide {
  const own = outcomes.filter((outcome) => outcome.version === version)
  const decidedBy: TrialSide['decidedBy'] = {}
  for (const outcome of own)
    (decidedBy[outcome.decidedBy] ??= { good: 0, bad: 0 })[outcome.good ? 'good' : 'bad']++
  const [uses, good] = [own.length, own.filter((outcome) => outcome.good).length]
  return { uses, good, rate: estimateRate([{ passed: good, runs: uses }]), decidedBy }
}

const isJudged = ({ decidedBy }: Outcome): boolean => ['rating', 'corrected', 'agent'].includes(decidedBy)

export function compare(outcomes: Outcome[]): TrialComparison {
  const sides = { candidate: sideOf(outcomes, 'candidate'), current: sideOf(outcomes, 'current') }
  const { candidate, current } = sides
  const difference = candidate.rate && current.rate && estimateDifference(candidate.rate, current.rate)
  if (!difference || Math.min(candidate.uses, current.uses) < FEWEST_TRIAL_USES)
    return { ...sides, difference, conclusion: 'too-few' }
  const conclusion = difference.low > 0 ? 'better' : difference.high < 0 ? 'worse' : 'unclear'
  if (conclusion === 'unclear') return { ...sides, difference, conclusion }
  // A use that nobody judged is only presumed good, so it cannot beat one that somebody called bad.
  const judged = outcomes.filter(isJudged)
  const winner = conclusion === 'better' ? 'candidate' : 'current'
  if (judged.length > 0 && !judged.some(({ version }) => version === winner)) {
    const unjudged = compare(outcomes.filter((each) => !isJudged(each)))
    if (unjudged.conclusion !== conclusion) return { ...sides, difference, conclusion: 'unrated' }
  }
  return { ...sides, difference, conclusion }
}
