import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { TestPlan, TriggerCase, TriggerResult, TriggerRun } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { budgetFor, chooseModel } from '#core/services/models/choose.ts'
import type { Model } from '#core/services/models/model.ts'
import { OUTLINE_MARK } from '../common/outline.ts'
import { planOfCalls } from '../common/plans.ts'
import { beginRun } from '../common/runs.ts'
import type { Subject } from '../common/subject.ts'
import { readTriggerCases } from './cases.ts'
import { competitorsOf, type Listing } from './competitors.ts'
import { withCompetition, type Competition } from './competition.ts'
import { keepProvenFailures } from './offline.ts'
import { ANSWER_TOKENS, inputTokensFor, listMaker, MAX_COMPETITORS, route } from './router.ts'

const ENOUGH_OF_A_KIND = 5
/** A model that has failed this often in a row is not asked again. */
const MAX_FAULTS = 3

interface Setup {
  cases: TriggerCase[]
  model: Model | undefined
  notices: Message[]
}

function setUp(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Setup {
  const { cases, problems, notices, outlines } = readTriggerCases(subject)
  const [problem] = problems
  if (problem) throw Refusal.of(problem)
  const skill = subject.label
  if (cases.length === 0 && outlines > 0)
    throw new Refusal('trigger.onlyOutlines', { skill, mark: OUTLINE_MARK })
  if (cases.length === 0) throw new Refusal('trigger.noCases', { skill, path: subject.path })

  const model = options.offline ? undefined : chooseModel(ctx, budget, options.model)
  const should = cases.filter(({ shouldTrigger }) => shouldTrigger).length
  const shouldNot = cases.length - should
  if (!model) notices.push(message('trigger.offline'))
  if (Math.min(should, shouldNot) < ENOUGH_OF_A_KIND)
    notices.push(message('trigger.fewCases', { should, shouldNot, enough: ENOUGH_OF_A_KIND }))
  if (outlines > 0) notices.push(message('trigger.outlinesLeftOut', { count: outlines }))
  if (subject.document.manualOnly) notices.push(message('trigger.manualOnly', { skill }))
  return { cases, model, notices }
}

const noticesOn = ({ competitors }: Pick<Competition, 'competitors'>): Message[] =>
  competitors.length > 0 ? [] : [message('trigger.alone')]

export async function planTrigger(ctx: Context, subject: Subject, options: TestOptions): Promise<TestPlan> {
  const budget = budgetFor(ctx, options.maxCostUsd)
  const { cases, model, notices } = setUp(ctx, subject, options, budget)
  if (!model) {
    const alone = noticesOn({ competitors: await competitorsOf(ctx, subject) })
    return planOfCalls(model, budget, { calls: 0, input: 0, output: 0 }, [...notices, ...alone])
  }
  return withCompetition(ctx, subject, (competition) => {
    const listFor = listMaker(competition)
    const input = cases.reduce((sum, { query }) => sum + inputTokensFor(query, listFor(query)), 0)
    const size = { calls: cases.length, input, output: cases.length * ANSWER_TOKENS }
    return planOfCalls(model, budget, size, [...notices, ...noticesOn(competition)])
  })
}

export async function routeAll(
  ctx: Context,
  { cases, model }: Omit<Setup, 'notices'>,
  competition: Competition,
  /** Of the version under test. Only the offline matcher's results need it. */
  body: string,
): Promise<TriggerResult[]> {
  const listFor = listMaker(competition)
  const choose = async (query: string): Promise<Listing | undefined> =>
    model ? route(model, query, listFor(query)) : competition.match(query)
  const results: TriggerResult[] = []
  const faulty = (each: TriggerCase, error: Message): number =>
    results.push({ ...each, verdict: 'error', chosen: null, error })

  let faults = 0
  for (const each of cases) {
    if (model) ctx.job.report('testing', results.length, cases.length)
    await ctx.job.step('testing', results.length, cases.length)
    if (faults === MAX_FAULTS) {
      faulty(each, message('trigger.notAsked', { count: faults }))
      continue
    }
    try {
      const chosen = await choose(each.query)
      const verdict = (chosen === competition.own) === each.shouldTrigger ? 'pass' : 'fail'
      results.push({ ...each, verdict, chosen: chosen?.name ?? null, error: null })
      faults = 0
    } catch (error) {
      ctx.job.throwIfCancelled()
      if (!(error instanceof Refusal)) throw error
      faulty(each, error.said)
      if (error.said.code !== 'error.costCap') faults++
    }
  }
  return model ? results : keepProvenFailures(results, competition, body)
}

/**
 * A case that ended in an error counts on neither side, and leaves the run without a pass or a fail. A run passes or
 * fails only if it would whichever way its inconclusive prompts went.
 */
function score(
  results: TriggerResult[],
  threshold: number,
): Pick<TriggerRun, 'verdict' | 'precision' | 'recall' | 'falsePositives' | 'falseNegatives'> {
  const count = (shouldTrigger: boolean, verdict: TriggerResult['verdict']): number =>
    results.filter((each) => each.shouldTrigger === shouldTrigger && each.verdict === verdict).length
  const [hits, falsePositives, falseNegatives] = [
    count(true, 'pass'),
    count(false, 'fail'),
    count(true, 'fail'),
  ]
  const [mayHit, mayStayOut] = [count(true, 'inconclusive'), count(false, 'inconclusive')]
  const share = (right: number, wrong: number): number | null =>
    right + wrong > 0 ? right / (right + wrong) : null
  const reaches = (...shares: (number | null)[]): boolean =>
    shares.every((value) => value === null || value >= threshold)
  const [precision, recall] = [share(hits, falsePositives + mayStayOut), share(hits, falseNegatives + mayHit)]
  const couldPass = reaches(share(hits + mayHit, falsePositives), share(hits + mayHit, falseNegatives))
  const judged = reaches(precision, recall) ? 'pass' : couldPass ? 'inconclusive' : 'fail'
  const verdict = results.some(({ error }) => error) ? 'error' : judged
  return { verdict, precision, recall, falsePositives, falseNegatives }
}

export async function runTrigger(
  ctx: Context,
  subject: Subject,
  options: TestOptions,
  budget: Budget,
): Promise<TriggerRun> {
  const setup = setUp(ctx, subject, options, budget)
  const keep = beginRun<TriggerRun>(ctx, subject, budget)
  return withCompetition(ctx, subject, async (competition) => {
    const results = await routeAll(ctx, setup, competition, subject.document.body)
    const undecided = results.filter(({ verdict }) => verdict === 'inconclusive').length
    return keep({
      layer: 'trigger',
      model: setup.model?.name ?? null,
      notices: [
        ...setup.notices,
        ...noticesOn(competition),
        ...(undecided > 0 ? [message('trigger.undecided', { count: undecided, total: results.length })] : []),
      ],
      results,
      competitors: Math.min(competition.competitors.length, setup.model ? MAX_COMPETITORS : Infinity),
      threshold: options.threshold,
      ...score(results, options.threshold),
    })
  })
}
