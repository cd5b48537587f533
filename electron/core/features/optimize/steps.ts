import { Refusal, toFailure } from '#shared/errors.ts'
import { describe, message } from '#shared/messages.ts'
import type { Regression, Round } from '#shared/model/optimize.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Budget } from '#core/services/models/budget.ts'
import type { Model } from '#core/services/models/model.ts'
import { failsOwnCase, visibleEvidence } from '#core/features/regression/held-out.ts'
import { lintCandidate, regressCandidate, regressForReal } from '#core/features/regression/regress.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import { isLiveFine } from './advance.ts'
import { applyRevision, assertWorthEvaluating, loadErrorsOf } from './candidate.ts'
import { untestedRounds } from './choose.ts'
import { offer, passGate } from './offer.ts'
import { agreedPrompts, quotesAny } from './past-prompts.ts'
import { evaluate, revise } from './prompts.ts'
import { hasMeasuredFault, textOfRound, totalOf, type Step, type Work } from './work.ts'

/** What a run's steps work with in this process. */
export interface StepContext {
  ctx: Context
  subject: Subject & { skill: SkillRow }
  budget: Budget
  optimiser: Model
  evaluator: Model
}

/** A step returns what it found. With an `error` among that, it has not finished. */
type Perform = (context: StepContext, work: Work) => Promise<Partial<Work>>

const evaluateLatest: Perform = async ({ ctx, evaluator, subject, budget }, work) => {
  const { rounds, best, passScore } = work
  const latest = rounds.length - 1
  const evaluation = await evaluate(ctx, evaluator, subject.skill, textOfRound(work, latest), passScore)
  // The optimiser is told what lint found, which the evaluator may have missed.
  for (const { said } of latest === 0 ? await loadErrorsOf(subject, work.base) : [])
    evaluation.feedback.push({ dimension: 'executability', text: describe(said) })
  const fixesFault = hasMeasuredFault(work) && evaluation.total >= passScore
  const isBest = latest > 0 && (fixesFault || evaluation.total > totalOf(rounds[best ?? 0]))
  const scored = {
    rounds: rounds.map((round, index) => (index === latest ? { ...round, evaluation } : round)),
    best: isBest ? latest : best,
  }
  // A score alone is no reason to stop. Any other live text runs its cases beside each candidate.
  if (isLiveFine({ ...work, ...scored }) && (await failsOwnCase(ctx, subject, work.regress, budget)))
    return { ...scored, failsCase: true, notices: [...work.notices, message('optimize.liveFailsCase')] }
  return scored
}

/** Each round starts from the best text so far, so a worse candidate is never built on. */
const optimise: Perform = async ({ ctx, optimiser, subject }, work) => {
  const { rounds, base, passScore } = work
  const parent = work.best ?? 0
  const pastPrompts = await agreedPrompts(ctx, subject, work.pastPrompts)
  // What the model answers is stored and reported, so it must not carry a past prompt.
  const quotes = (text: string): boolean => quotesAny(pastPrompts, text, base)
  const revision = await revise(ctx, optimiser, subject.skill, work, { from: parent, pastPrompts }).catch(
    (error: unknown) => {
      if (!quotes(describe(toFailure(error).said))) throw error
      throw new Refusal('optimize.errorQuotesPrompt', { model: optimiser.name })
    },
  )
  const threshold = hasMeasuredFault(work) ? passScore : Math.max(passScore, totalOf(rounds[0]) + 1)
  const round: Round = { summary: revision.summary, diff: null, evaluation: null, threshold, parent }
  if ([revision.summary, ...revision.replacements.map(({ to }) => to)].some(quotes))
    return { rounds: [...rounds, { ...round, summary: null, discarded: message('optimize.quotesPrompt') }] }
  try {
    const after = applyRevision(textOfRound(work, parent), revision)
    round.diff = { path: subject.entryFile, status: 'changed', before: base, after }
    assertWorthEvaluating(ctx, subject.skill, work, after)
    const [invalid] = await loadErrorsOf(subject, after)
    if (invalid) throw new Refusal('optimize.invalid', { problem: invalid.said })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    round.discarded = error.said
  }
  return { rounds: [...rounds, round] }
}

function tested(regression: Regression): Partial<Work> {
  if (regression.verdict !== 'error') return { regression }
  const cause = regression.comparisons.find(({ error }) => error)?.error ?? regression.notices[0]
  return { regression, error: cause ?? message('optimize.noVerdict') }
}

/** Records a candidate's result. After a fault it stays untested, so that resuming tests it again. */
const withTests = (work: Work, index: number, tests: Regression): Partial<Work> =>
  tests.verdict === 'error'
    ? tested(tests)
    : { rounds: work.rounds.map((round, at) => (at === index ? { ...round, tests } : round)) }

export const STEPS: Record<Exclude<Step, 'report'>, Perform> = {
  gather: ({ ctx, subject, budget }, { model }) => visibleEvidence(ctx, subject, { model }, budget),
  evaluate: evaluateLatest,
  optimise,
  lint: async ({ ctx, subject }, work) => {
    let found: Partial<Work> = {}
    for (const index of untestedRounds(work)) {
      const linted = await lintCandidate(ctx, subject, textOfRound(work, index))
      // Passing lint is no result of the tests that are still to come.
      if (linted.verdict !== 'untested')
        found = { ...found, ...withTests({ ...work, ...found }, index, linted) }
    }
    return found
  },
  // One candidate a step, so that a run that stops does not pay again for those that it has tested.
  regress: async ({ ctx, subject, budget }, work) => {
    const [index] = untestedRounds(work)
    if (index === undefined) return {}
    const text = textOfRound(work, index)
    return withTests(work, index, await regressCandidate(ctx, subject, text, work.regress, budget))
  },
  real: async ({ ctx, subject, budget }, work) => {
    const { best, regress, simulated } = work
    if (!simulated) throw new Error('L3 runs only after L2')
    return tested(await regressForReal(ctx, subject, textOfRound(work, best), regress, budget, simulated))
  },
  offer: ({ ctx, subject }, work) => offer(ctx, subject.skill, work),
  gate: ({ ctx, subject }, work) => passGate(ctx, subject.skill, work),
}
