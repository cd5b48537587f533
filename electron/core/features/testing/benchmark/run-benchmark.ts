import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Arm, BehaviorCase, BenchmarkRun, TestPlan } from '#shared/model/testing.ts'
import type { Tally } from '#core/foundation/base/statistics.ts'
import { priceOf } from '#core/foundation/clients/model-names.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { budgetFor } from '#core/services/models/choose.ts'
import { totalPrice } from '#core/foundation/vendors/prices.ts'
import { chosenCases, readBehaviorCases, selectCases } from '../behavior/cases.ts'
import { needsJudge } from '../behavior/judge.ts'
import { planBehavior } from '../behavior/run-behavior.ts'
import { openRunner } from '../behavior/runner.ts'
import { unseenCases } from '../behavior/seen.ts'
import { doubtsIn, wasNeverLoaded } from '../common/graded-runs.ts'
import { repeatPlan, warnIfOverCap } from '../common/plans.ts'
import { beginRun, newRunFolder, runsOf } from '../common/runs.ts'
import type { Subject } from '../common/subject.ts'
import { analyse, armOf, tallyOf } from './analysis.ts'
import { benchmarkJson } from './benchmark-json.ts'
import { comparePairs } from './comparator.ts'
import { canConclude, conclude, RETIRE_MARGIN } from './conclusion.ts'
import { runPairs } from './pairs.ts'
import { sidesOf } from './sides.ts'
import { verdictOf } from './verdict.ts'

/** A guess at one call of the comparator, for the estimate. */
const COMPARISON_TOKENS = { input: 2000, output: 200 }
/** With more errors than this, the runs that are left may not be a fair sample. */
const MAX_ERROR_SHARE = 0.25

const isNothing = (value: unknown): boolean =>
  value === undefined || (Array.isArray(value) && value.length === 0)

/** Without the skill nothing could load it, so against that baseline neither side is graded on loading it. */
function fairCases(
  subject: Subject,
  options: TestOptions,
  chosen: BehaviorCase[],
): { cases: BehaviorCase[]; notices: Message[] } {
  if (options.savedRuns) throw new Refusal('error.benchmarkSaved')
  if (options.against !== undefined) return { cases: chosen, notices: [] }
  const cases = chosen
    .map((testCase): BehaviorCase => {
      const tools = testCase.checks.tools?.filter((name) => name.toLowerCase() !== 'skill')
      return { ...testCase, checks: { ...testCase.checks, skillUsed: undefined, tools } }
    })
    .filter((testCase) => needsJudge(testCase) || !Object.values(testCase.checks).every(isNothing))
  if (cases.length === 0) throw new Refusal('error.benchmarkNothingToCompare', { skill: subject.label })
  const left = chosen.map(({ id }) => id).filter((id) => !cases.some((each) => each.id === id))
  return { cases, notices: left.length > 0 ? [message('benchmark.leftOut', { cases: left.join(', ') })] : [] }
}

const sizeNotices = (cases: number, repeats: number, hasComparator: boolean): Message[] =>
  canConclude(cases, repeats, hasComparator)
    ? []
    : [message('benchmark.tooFewRuns', { count: cases * repeats })]

export async function planBenchmark(ctx: Context, subject: Subject, options: TestOptions): Promise<TestPlan> {
  sidesOf(ctx, subject, options)
  const selected = selectCases(subject, options)
  const { cases, notices } = fairCases(subject, options, selected)
  const passes = 2 * options.repeats
  const ids = cases.map(({ id }) => id)
  const runs = repeatPlan(
    await planBehavior(ctx, subject, { ...options, cases: ids, shard: undefined }),
    passes,
  )
  const { judge } = openRunner(ctx, subject, options, budgetFor(ctx, options.maxCostUsd))
  const comparisons = judge ? passes * cases.length : 0
  const { input, output } = COMPARISON_TOKENS
  const comparing = judge ? priceOf(judge.name, comparisons * input, comparisons * output) : 0
  return warnIfOverCap({
    ...runs,
    judge: judge?.name ?? null,
    modelCalls: runs.modelCalls + comparisons,
    estimatedUsd: totalPrice([runs.estimatedUsd, comparing]),
    unseen: unseenCases(ctx, subject, options, selected),
    notices: [
      ...runs.notices,
      ...notices,
      ...sizeNotices(cases.length, options.repeats, judge !== undefined),
    ],
  })
}

function previousModelOf(ctx: Context, subject: Subject, model: string | null): string | null {
  const before =
    runsOf(ctx, subject).find((run) => run.layer === 'benchmark' && run.model !== null)?.model ?? null
  return model === null || before === model ? null : before
}

export async function runBenchmark(
  ctx: Context,
  subject: Subject,
  options: TestOptions,
  budget: Budget,
): Promise<BenchmarkRun> {
  const sides = sidesOf(ctx, subject, options)
  const chosen = chosenCases(ctx, subject, options)
  const { cases, notices } = fairCases(subject, options, chosen)
  const runner = openRunner(ctx, subject, options, budget)
  const keep = beginRun<BenchmarkRun>(ctx, subject, budget)
  const hasEveryCase = selectCases(subject, options).length === readBehaviorCases(subject).cases.length
  const folder = newRunFolder(ctx, subject)

  const design = { subject, options, sides, cases, runner, folder }
  const { pairs, model, stopped } = await runPairs(ctx, budget, design)
  const compared = runner.judge && !stopped ? await comparePairs(ctx, runner.judge, pairs) : undefined
  const preference = compared?.preference ?? null

  const ids = cases.map(({ id }) => id)
  const resultsOf = (index: 0 | 1) => pairs.flatMap(({ results }) => results[index] ?? [])
  const arms: [Arm, Arm] = [armOf(sides[0].name, resultsOf(0), ids), armOf(sides[1].name, resultsOf(1), ids)]
  const tallies = ids.map((id): [Tally, Tally] => [
    tallyOf(arms[0].results, id),
    tallyOf(arms[1].results, id),
  ])
  const { difference, conclusion, byComparator, asGood } = conclude(tallies, preference)

  const results = arms.flatMap((arm) => arm.results)
  const errors = results.filter(({ verdict }) => verdict === 'error').length
  const isWhole =
    !stopped && errors <= MAX_ERROR_SHARE * results.length && tallies.flat().every(({ runs }) => runs > 0)
  const neverLoaded = wasNeverLoaded(arms[0].results, chosen)
  const [doubt] = doubtsIn(results)
  const { verdict, why } = verdictOf({ arms, conclusion, byComparator, isWhole, neverLoaded, doubt })
  // Advice about the skill as it is needs all its cases, and the agent that it is meant for.
  const canAdvise =
    isWhole &&
    !neverLoaded &&
    hasEveryCase &&
    runner.mode === 'agent' &&
    sides[0].content === 'live' &&
    sides[1].content === null
  const previousModel = previousModelOf(ctx, subject, model)

  const analysis = analyse(arms, ids)
  const margin = Math.round(RETIRE_MARGIN * 100)
  if (byComparator) analysis.unshift(message('benchmark.byComparator'))
  if (why) analysis.push(why)
  if (canAdvise && asGood !== 'no')
    analysis.push(message(asGood === 'shown' ? 'benchmark.retire' : 'benchmark.retireUnproven', { margin }))
  if (stopped) notices.push(stopped)
  if (errors > 0) notices.push(message('benchmark.errors', { count: errors, total: results.length }))
  if (runner.mode === 'simulated') notices.push(message('behavior.simulated'))
  if (model === null && errors < results.length) notices.push(message('benchmark.notPinned'))
  if (model && previousModel)
    notices.push(message('benchmark.modelChanged', { model, previous: previousModel }))
  notices.push(
    ...(compared?.notices ?? []),
    ...sizeNotices(cases.length, options.repeats, preference !== null),
  )

  const run = keep({
    layer: 'benchmark',
    ...(options.iteration && { iteration: options.iteration }),
    verdict,
    agent: runner.agent,
    model,
    notices,
    repeats: options.repeats,
    arms,
    difference,
    preference,
    conclusion,
    analysis,
    retire: canAdvise && asGood === 'shown',
    previousModel,
    file: join(folder, 'benchmark.json'),
  })
  writeFileSync(join(folder, 'benchmark.json'), benchmarkJson(run, subject, ids, runner.judge?.name ?? null))
  return run
}
