import { MAX_ROUNDS } from '#shared/model/optimize.ts'
import { beatsLive, leadOfBest, scoresWell, standings, untestedRounds } from './choose.ts'
import { hasMeasuredFault, reachedThreshold, type Work } from './work.ts'

type Next = Pick<Work, 'step'> &
  Partial<Pick<Work, 'ending' | 'outcome' | 'best' | 'regression' | 'simulated'>>

const TEST_FAILED: Next = { step: 'report', ending: 'test-failed', outcome: 'not-offered' }

export const isLiveFine = (work: Work): boolean =>
  work.rounds.length === 1 &&
  !hasMeasuredFault(work) &&
  (reachedThreshold(work, 0) || work.rounds[0]?.evaluation?.feedback.length === 0)

const hasRoundsLeft = ({ rounds }: Work): boolean => rounds.length <= MAX_ROUNDS

/** A good score is reason to test now. The tests then say whether more rounds are needed. */
const afterRound = (work: Work): Next =>
  reachedThreshold(work, work.best) || !hasRoundsLeft(work) ? { step: 'lint' } : { step: 'optimise' }

function offerIfItWins(work: Work): Next {
  if (!beatsLive(work)) return TEST_FAILED
  const isSuccess = leadOfBest(work) > 0 || reachedThreshold(work, work.best)
  return { step: 'offer', ending: isSuccess ? 'success' : 'iteration-limit' }
}

const failsSomeCase = ({ regression }: Work): boolean =>
  regression?.comparisons.some(({ cases }) => cases.some(({ candidate }) => candidate < 1)) ?? false

/** Once every candidate so far has its result: try another round, or go on with the best. */
function afterTests(tested: Work): Next {
  const [top] = standings(tested)
  const noResult = { best: null, regression: null, simulated: null }
  const noCandidate: Next = { ...noResult, step: 'report', ending: 'iteration-limit', outcome: 'not-offered' }
  if (!top) return noCandidate
  const tests = tested.rounds[top.round]?.tests ?? null
  const chosen = { best: top.round, regression: tests, simulated: tests }
  const work = { ...tested, ...chosen }
  const wins = beatsLive(work)
  if (hasRoundsLeft(work) && !tests?.lint.length && (!wins || (top.lead <= 0 && failsSomeCase(work))))
    return { ...noResult, step: 'optimise', best: wins ? top.round : null }

  if (top.failed || (top.lead < 0 && !wins)) return { ...chosen, ...TEST_FAILED }
  if (!wins && !scoresWell(work, top.total)) return noCandidate
  return { ...chosen, ...(work.agent === null ? offerIfItWins(work) : { step: 'real' }) }
}

function nextStep(work: Work): Next {
  switch (work.step) {
    case 'gather':
      return { step: 'evaluate' }
    case 'evaluate':
      if (isLiveFine(work)) return { step: 'report', ending: 'success', outcome: 'nothing-to-change' }
      return afterRound(work)
    case 'optimise':
      return work.rounds.at(-1)?.discarded ? afterRound(work) : { step: 'evaluate' }
    case 'lint':
    case 'regress':
      return untestedRounds(work).length > 0 ? { step: 'regress' } : afterTests(work)
    case 'real':
      return offerIfItWins(work)
    case 'offer':
      return { step: 'gate' }
    case 'gate':
    case 'report':
      return { step: 'report' }
  }
}

/** Where a run goes once its step has finished. After a fault or a cancel it stays at its step, and resumes there. */
export const advance = (work: Work): Work => ({ ...work, ...nextStep(work) })
