import { message, type Message } from '#shared/messages.ts'
import type { CaseComparison, Comparison } from '#shared/model/optimize.ts'
import type { Verdict } from '#shared/model/testing.ts'
import { chanceOfPasses, type Tally } from '#core/foundation/base/statistics.ts'
import { conclude } from '#core/features/testing/benchmark/conclusion.ts'
import { doubtsIn } from '#core/features/testing/common/graded-runs.ts'

export const REPEATS = 3
/** A case that stays lower is sampled this often at most. */
export const MAX_SAMPLINGS = 4
/** Shared among the cases, so that a long suite raises no more false alarms than a short one. */
const FALSE_ALARM_RATE = 0.05
/** A case with fewer graded pairs than this has not been compared. */
const MIN_PAIRS = 2

interface Outcome {
  verdict: Verdict
  error: Message | null
}

export interface Sample {
  /** One run of a case on the candidate, and one on the current version. */
  pairs: { id: string; results: [Outcome?, Outcome?] }[]
  /** Why not everything ran. */
  stopped: Message | null
}

export interface CaseSampler {
  ids: string[]
  canGain: (id: string) => boolean
  /** Runs these cases `REPEATS` times on each version. */
  sample: (ids: string[], look: number) => Promise<Sample>
}

export type Compared = Pick<Comparison, 'verdict' | 'cases' | 'error'> & { notices: Message[] }

const isGraded = ({ results: [first, second] }: Sample['pairs'][number]): boolean =>
  [first, second].every((result) => result && result.verdict !== 'error')

const isUndecided = ({ results }: Sample['pairs'][number]): boolean =>
  results.some((result) => result?.verdict === 'inconclusive')

/** A run whose partner ended in an error is left out with it, so that both sides have the same runs. */
function talliesOf(pairs: Sample['pairs'], id: string): [Tally, Tally] {
  const graded = pairs.filter((pair) => pair.id === id && isGraded(pair))
  const side = (index: 0 | 1): Tally => ({
    runs: graded.length,
    passed: graded.filter(({ results }) => results[index]?.verdict === 'pass').length,
  })
  return [side(0), side(1)]
}

function faultIn({ pairs, stopped }: Sample, ids: string[]): Message | null {
  const short = ids.filter((id) => talliesOf(pairs, id)[0].runs < MIN_PAIRS)
  const errors = pairs.filter(({ id }) => short.includes(id)).flatMap(({ results }) => results)
  return errors.find((result) => result?.error)?.error ?? stopped
}

const differenceOf = ([candidate, current]: [Tally, Tally]): number =>
  (candidate.passed - current.passed) / current.runs

/**
 * A case that does worse runs again until it recovers, or until chance no longer explains the drop. Only the first
 * runs count towards the gain, because repeating only the bad results would flatter the candidate.
 */
export async function compareCases({ ids: all, canGain, sample }: CaseSampler): Promise<Compared> {
  const sampled = await sample(all, 1)
  const fault = faultIn(sampled, all)
  if (fault) return { verdict: 'error', cases: [], error: fault, notices: [] }

  const undecided = new Set(sampled.pairs.filter(isUndecided).map(({ id }) => id))
  const ids = all.filter((id) => !undecided.has(id))
  const first = { pairs: sampled.pairs.filter(({ id }) => !undecided.has(id)) }
  const pairs = [...first.pairs]
  const isLower = (id: string): boolean => differenceOf(talliesOf(pairs, id)) < 0
  const hasFallen = (id: string): boolean =>
    isLower(id) && chanceOfPasses([talliesOf(pairs, id)]) <= FALSE_ALARM_RATE / ids.length
  for (let look = 2; look <= MAX_SAMPLINGS; look++) {
    const doubtful = ids.filter((id) => isLower(id) && !hasFallen(id))
    if (doubtful.length === 0) break
    const again = await sample(doubtful, look)
    const error = faultIn(again, doubtful)
    if (error) return { verdict: 'error', cases: [], error, notices: [] }
    pairs.push(...again.pairs.filter((pair) => !isUndecided(pair)))
  }

  // Many small drops are a regression too, though no one of them would be.
  const isWorseOverall =
    conclude(
      ids.map((id) => talliesOf(first.pairs, id)),
      null,
    ).conclusion === 'worse'
  const cases = ids.map((id): CaseComparison => {
    const [candidate, current] = talliesOf(pairs, id)
    const isWorse = hasFallen(id) || (isWorseOverall && isLower(id))
    const gain = differenceOf(talliesOf(first.pairs, id))
    return {
      case: id,
      current: current.passed / current.runs,
      candidate: candidate.passed / candidate.runs,
      ...(isWorse && { worse: true }),
      ...(canGain(id) && { gain }),
    }
  })

  const lost = pairs.filter((pair) => !isGraded(pair)).length
  const slight = cases.filter(({ worse, current, candidate }) => !worse && candidate < current)
  const notices: Message[] = []
  if (lost > 0) notices.push(message('regress.runsLost', { lost, total: pairs.length }))
  if (slight.length > 0)
    notices.push(message('regress.slightlyLower', { cases: slight.map((each) => each.case).join(', ') }))
  const doubts = doubtsIn(sampled.pairs.flatMap(({ results }) => results.flatMap((result) => result ?? [])))
  if (doubts.length > 0) notices.push(...doubts)
  else if (undecided.size > 0)
    notices.push(message('regress.undecided', { count: undecided.size, total: all.length }))
  // Cases that fail on both versions cannot fall, whatever the candidate broke.
  const nothingPasses = cases.length > 0 && cases.every(({ candidate }) => candidate === 0)
  if (nothingPasses) notices.push(message('regress.nothingPasses'))
  const unfailed = nothingPasses || undecided.size > 0 ? 'inconclusive' : 'pass'
  return { verdict: cases.some(({ worse }) => worse) ? 'fail' : unfailed, cases, error: null, notices }
}
