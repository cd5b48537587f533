import { rmdirSync } from 'node:fs'
import type { TestOptions } from '#shared/commands/testing.ts'
import { message, type Message } from '#shared/messages.ts'
import type { BehaviorCase, BehaviorRun, CaseResult, TestPlan, Verdict } from '#shared/model/testing.ts'
import { priceOf } from '#core/foundation/clients/model-names.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { listFolder } from '#core/foundation/disk/locate.ts'
import { estimateTokens } from '#core/foundation/skill-text/document.ts'
import { totalPrice } from '#core/foundation/vendors/prices.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { budgetFor } from '#core/services/models/choose.ts'
import { defaultAgentNotice } from '../agents/agent-model.ts'
import { wasNeverLoaded } from '../common/graded-runs.ts'
import { warnIfOverCap } from '../common/plans.ts'
import { beginRun, newRunFolder, runsOf } from '../common/runs.ts'
import type { Subject } from '../common/subject.ts'
import { chosenCases, readBehaviorCases, selectCases } from './cases.ts'
import { needsJudge, statementsOf } from './judge.ts'
import { recordOutcomes } from './outcomes.ts'
import { openRunner, type Runner } from './runner.ts'
import { unreadRisks, unseenCases } from './seen.ts'

/** Guesses at one case, for when it has never run. An agent sends its own long prompt on every turn. */
const GUESS = {
  turns: 4,
  promptTokens: { agent: 15_000, simulated: 600 },
  answerTokens: 1500,
  tokensPerGrade: 80,
}

const tokensIn = (...texts: string[]): number => estimateTokens(texts.join(''))

function estimateUsd(
  ctx: Context,
  subject: Subject,
  { mode, agent, model, judge }: Runner,
  cases: BehaviorCase[],
): number | null {
  const earlier = runsOf(ctx, subject)
    .flatMap((run) =>
      run.layer === 'behavior' && run.mode === mode && run.agent === agent ? run.results : [],
    )
    .filter((result) => result.verdict !== 'error' && (model === null || result.model === model))

  const attempting = ({ id, prompt }: BehaviorCase): number | null => {
    if (mode === 'saved') return 0
    const input = GUESS.turns * (GUESS.promptTokens[mode] + tokensIn(prompt, subject.document.body))
    return (
      earlier.find((result) => result.case === id)?.cost.usd ??
      priceOf(model ?? findClient(agent)?.tests?.typicalModel ?? null, input, GUESS.answerTokens)
    )
  }
  const judging = (testCase: BehaviorCase): number | null => {
    const statements = statementsOf(testCase)
    if (!judge || statements.length === 0) return 0
    return priceOf(
      judge.name,
      tokensIn(testCase.prompt, ...statements) + GUESS.answerTokens,
      statements.length * GUESS.tokensPerGrade,
    )
  }
  const parts = cases.flatMap((testCase) => [attempting(testCase), judging(testCase)])
  return totalPrice(parts)
}

/** What the case files ask for and will not get. */
async function unheeded(subject: Subject, { agent }: Runner, cases: BehaviorCase[]): Promise<Message[]> {
  const { notices } = readBehaviorCases(subject)
  if (!agent || !cases.some(({ allowedTools }) => allowedTools)) return notices
  const recipe = await findClient(agent)?.tests?.load()
  return recipe?.takesTools ? notices : [...notices, message('behavior.toolsNotSet', { agent })]
}

export async function planBehavior(ctx: Context, subject: Subject, options: TestOptions): Promise<TestPlan> {
  const cases = selectCases(subject, options)
  const budget = budgetFor(ctx, options.maxCostUsd)
  const runner = openRunner(ctx, subject, options, budget)
  const { mode, agent, model, judge } = runner
  const runnable = judge ? cases : cases.filter((testCase) => !needsJudge(testCase))
  const judged = runnable.filter(needsJudge).length
  const estimatedUsd = estimateUsd(ctx, subject, runner, runnable)

  const unseen = unseenCases(ctx, subject, options, cases)
  const notices = (unseen ? unreadRisks(subject) : []).map(({ path, line, said }) =>
    message('behavior.risky', { path, line, risk: said }),
  )
  notices.push(...(await unheeded(subject, runner, cases)))
  if (runnable.length < cases.length) notices.push(message('behavior.noJudge'))
  if (agent && runnable.length > 0) notices.push(...(await defaultAgentNotice(ctx, options)))
  const sandbox = (await findClient(agent)?.tests?.load())?.sandbox
  if (sandbox && !sandbox.isAvailable(ctx.env)) notices.push(message(sandbox.missing))
  return warnIfOverCap({
    model,
    judge: judge && judged > 0 ? judge.name : null,
    agent,
    agentModel: agent && model,
    modelCalls: judged + (mode === 'simulated' ? runnable.length * GUESS.turns : 0),
    agentRuns: mode === 'agent' ? runnable.length : 0,
    estimatedUsd,
    maxCostUsd: budget.maxUsd,
    unseen,
    notices,
  })
}

/** A failed case outranks another case's error. */
const verdictOf = (results: CaseResult[], neverLoaded: boolean): Verdict =>
  (['fail', 'error', 'inconclusive'] as const).find((worst) =>
    results.some(({ verdict }) => verdict === worst),
  ) ?? (neverLoaded ? 'inconclusive' : 'pass')

export async function runBehavior(
  ctx: Context,
  subject: Subject,
  options: TestOptions,
  budget: Budget,
): Promise<BehaviorRun> {
  const cases = chosenCases(ctx, subject, options)
  const runner = openRunner(ctx, subject, options, budget)
  const { mode, agent, model, judge, run } = runner
  const keep = beginRun<BehaviorRun>(ctx, subject, budget)
  const folder = mode === 'agent' ? newRunFolder(ctx, subject) : undefined

  const results: CaseResult[] = []
  for (const testCase of cases) {
    ctx.job.report('testing', results.length, cases.length)
    await ctx.job.step('testing', results.length, cases.length)
    results.push(await run(testCase, subject.path, folder))
  }

  const notices = await unheeded(subject, runner, cases)
  if (mode === 'simulated') notices.push(message('behavior.simulated'))
  // Saved output may be a summary, which does not say what was loaded.
  const neverLoaded = mode !== 'saved' && wasNeverLoaded(results, cases)
  if (neverLoaded) notices.push(message('benchmark.neverLoaded'))
  if (judge && cases.some(needsJudge)) notices.push(message('behavior.judgedBy', { model: judge.name }))
  if (folder && listFolder(folder).length > 0) notices.push(message('behavior.savedIn', { path: folder }))
  else if (folder) rmdirSync(folder)
  const kept = keep({
    layer: 'behavior',
    // Saved output may be of any version.
    ...(mode === 'saved' && { iteration: null }),
    verdict: verdictOf(results, neverLoaded),
    mode,
    agent,
    model: results.find((result) => result.model)?.model ?? model,
    notices,
    results,
  })
  // A case that passed without the skill is no credit to it.
  const earned = results.filter((result) => result.verdict !== 'pass' || !wasNeverLoaded([result], cases))
  if (mode === 'agent') await recordOutcomes(ctx, subject, earned)
  return kept
}
