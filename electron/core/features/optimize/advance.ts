import { MAX_ROUNDS } from '#shared/model/optimize.ts'
import { hasMeasuredFault, reachedThreshold, totalOf, type Work } from './work.ts'

type Next = Pick<Work, 'step'> & Partial<Pick<Work, 'ending' | 'outcome'>>

const TEST_FAILED: Next = { step: 'report', ending: 'test-failed', outcome: 'not-offered' }

const isLiveFine = (work: Work): boolean =>
  work.rounds.length === 1 &&
  !hasMeasuredFault(work) &&
  (reachedThreshold(work, 0) || work.rounds[0]?.evaluation?.feedback.length === 0)

const hasNoGain = ({ rounds, best, regression, isLiveInvalid }: Work): boolean =>
  !isLiveInvalid && totalOf(rounds[best ?? 0]) <= totalOf(rounds[0]) && (regression?.gain?.mean ?? 0) <= 0

function afterRound(work: Work): Next {
  if (reachedThreshold(work, work.best)) return { step: 'lint', ending: 'success' }
  if (work.rounds.length <= MAX_ROUNDS) return { step: 'optimise' }
  if (work.best !== null) return { step: 'lint', ending: 'iteration-limit' }
  return { step: 'report', ending: 'iteration-limit', outcome: 'not-offered' }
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
    case 'real':
      if (work.regression?.verdict === 'fail') return TEST_FAILED
      if (work.step === 'lint') return { step: 'regress' }
      if (work.step === 'regress' && work.agent !== null) return { step: 'real' }
      return hasNoGain(work) ? TEST_FAILED : { step: 'offer' }
    case 'offer':
      return { step: 'gate' }
    case 'gate':
    case 'report':
      return { step: 'report' }
  }
}

/** Where a run goes once its step has finished. After a fault or a cancel it stays at its step, and resumes there. */
export const advance = (work: Work): Work => ({ ...work, ...nextStep(work) })
