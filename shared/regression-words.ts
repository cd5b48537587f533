import { message, type Message } from './messages.ts'
import type { ProposalItem } from './model/app.ts'
import type { CaseComparison, Comparison, Gain, Regression } from './model/optimize.ts'
import type { ProposalCheck } from './model/releases.ts'

export const comparisonTitle = ({ layer, skill, cases }: Comparison): Message =>
  message(`check.layer.${layer}`, { skill, count: cases.length })

/** A run that failed before its first comparison may not have reached lint. */
export const wasLinted = ({ verdict, comparisons, removal }: Regression): boolean =>
  !removal && (verdict !== 'error' || comparisons.length > 0)

export const passShare = (cases: CaseComparison[], side: 'current' | 'candidate'): number =>
  cases.reduce((sum, each) => sum + each[side], 0) / cases.length

/** Those that got worse come first. One that always passed on both sides needs no line of its own. */
export const notableCases = (cases: CaseComparison[]): CaseComparison[] => [
  ...cases.filter(({ worse }) => worse),
  ...cases.filter(({ worse, current, candidate }) => !worse && Math.min(current, candidate) < 1),
]

export function gainSaid({ mean, deviation, cases, clear }: Gain): Message {
  const points = Math.round(mean * 100)
  return message(clear ? 'check.gainClear' : 'check.gainUnclear', {
    points: points > 0 ? `+${points}` : String(points),
    deviation: Math.round(deviation * 100),
    cases,
  })
}

/** Why a check's result may not hold for the proposal as it is now. */
export const checkWarnings = ({ stale, whole }: ProposalCheck): Message[] => [
  ...(stale ? [message(`proposal.checkStale.${stale}`)] : []),
  ...(whole ? [] : [message('proposal.checkOfOther')]),
]

/** The optimiser's own tests of a proposal, unless a check has taken their place. */
export function optimiserTests({ evidence, check }: ProposalItem): Regression | null {
  if (evidence?.kind !== 'candidate') return null
  if (!check) return evidence.regression
  const isOutdone = check.whole && check.regression.verdict !== 'untested'
  return isOutdone || evidence.regression.verdict === 'untested' ? null : evidence.regression
}

/** The share of all its runs that a candidate passed. `null` if it ran no case. */
export function passedBy(tests: Regression | undefined, side: 'current' | 'candidate'): number | null {
  const cases = tests?.comparisons.flatMap((each) => each.cases) ?? []
  return cases.length > 0 ? passShare(cases, side) : null
}
