import { assign, setup, transition } from 'xstate'
import { MAX_ROUNDS } from '#shared/model/optimize.ts'
import { hasMeasuredFault, reached, totalOf, type Work } from './work.ts'

const machine = setup({
  types: { context: {} as Work, input: {} as Work, events: {} as { type: 'done' } },
  guards: {
    liveIsFine: ({ context }) =>
      context.rounds.length === 1 &&
      !hasMeasuredFault(context) &&
      (reached(context, 0) || context.rounds[0]?.evaluation?.feedback.length === 0),
    bestPasses: ({ context }) => reached(context, context.best),
    hasRoundsLeft: ({ context }) => context.rounds.length <= MAX_ROUNDS,
    hasBest: ({ context }) => context.best !== null,
    hasCandidate: ({ context }) => !context.rounds.at(-1)?.discarded,
    failed: ({ context }) => context.regression?.verdict === 'fail',
    wantsReal: ({ context }) => context.agent !== null,
    hasNoGain: ({ context: { rounds, best, regression, isLiveInvalid } }) =>
      !isLiveInvalid &&
      totalOf(rounds[best ?? 0]) <= totalOf(rounds[0]) &&
      (regression?.gain?.mean ?? 0) <= 0,
  },
  actions: {
    conclude: assign((_, conclusion: Partial<Pick<Work, 'ending' | 'outcome'>>) => conclusion),
  },
})

const ending = (value: Work['ending'], outcome: Work['outcome'] = null) =>
  ({ type: 'conclude', params: { ending: value, outcome } }) as const

const afterRound = [
  { guard: 'bestPasses', target: 'lint', actions: ending('success') },
  { guard: 'hasRoundsLeft', target: 'optimise' },
  { guard: 'hasBest', target: 'lint', actions: ending('iteration-limit') },
  { target: 'report', actions: ending('iteration-limit', 'not-offered') },
] as const
const onFailure = {
  guard: 'failed',
  target: 'report',
  actions: ending('test-failed', 'not-offered'),
} as const
const afterTests = [
  { guard: 'hasNoGain', target: 'report', actions: ending('test-failed', 'not-offered') },
  { target: 'offer' },
] as const

/** A fault or a cancellation is no transition: the run stays at its step, and resumes there. */
const pipeline = machine.createMachine({
  context: ({ input }) => input,
  initial: 'gather',
  states: {
    gather: { on: { done: 'evaluate' } },
    evaluate: {
      on: {
        done: [
          { guard: 'liveIsFine', target: 'report', actions: ending('success', 'nothing-to-change') },
          ...afterRound,
        ],
      },
    },
    optimise: { on: { done: [{ guard: 'hasCandidate', target: 'evaluate' }, ...afterRound] } },
    lint: { on: { done: [onFailure, { target: 'regress' }] } },
    regress: { on: { done: [onFailure, { guard: 'wantsReal', target: 'real' }, ...afterTests] } },
    real: { on: { done: [onFailure, ...afterTests] } },
    offer: { on: { done: 'gate' } },
    gate: { on: { done: 'report' } },
    report: { type: 'final' },
  },
})

/** Where a run goes once its step has finished. Pure, so that a step's result and the next step are saved as one. */
export function advance(work: Work): Work {
  const now = pipeline.resolveState({ value: work.step, context: work })
  const [{ context, value }] = transition(pipeline, now, { type: 'done' })
  return { ...context, step: value }
}
