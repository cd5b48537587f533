import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { TestOptions } from '#shared/commands/testing.ts'
import { toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { isBad, type TestCases, type TestPlan, type TestReport, type TestRun } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { budgetFor } from '#core/services/models/choose.ts'
import { lintTargets } from '#core/features/lint/lint-skills.ts'
import { outlinesAdvice, readBehaviorCases } from './behavior/cases.ts'
import { planBehavior, runBehavior } from './behavior/run-behavior.ts'
import { planBenchmark, runBenchmark } from './benchmark/run-benchmark.ts'
import { OUTLINE_MARK } from './common/outline.ts'
import { combinePlans } from './common/plans.ts'
import { newRunFolder } from './common/runs.ts'
import { subjectOf, type Subject } from './common/subject.ts'
import { planDraft } from './drafts/draft.ts'
import { reportMarkdown } from './report.ts'
import { readTriggerCases } from './trigger/cases.ts'
import { planTrigger, runTrigger } from './trigger/run-trigger.ts'

type Layer = TestRun['layer']

/** The layers after lint, cheapest first. */
const ORDER = ['trigger', 'behavior', 'benchmark'] as const
const PLANS = { trigger: planTrigger, behavior: planBehavior, benchmark: planBenchmark }
const RUNS = { trigger: runTrigger, behavior: runBehavior, benchmark: runBenchmark }

export async function listCases(ctx: Context, { target }: { target: string }): Promise<TestCases> {
  const subject = await subjectOf(ctx, target)
  const [trigger, behavior] = [readTriggerCases(subject), readBehaviorCases(subject)]
  return {
    trigger: trigger.cases,
    behavior: behavior.cases,
    problems: [...trigger.problems, ...behavior.problems],
    notices: [...trigger.notices, ...behavior.notices],
  }
}

/** Declares the handler that runs one layer by itself. */
export const oneLayer =
  <Run>(run: (ctx: Context, subject: Subject, options: TestOptions, budget: Budget) => Promise<Run>) =>
  async (ctx: Context, options: TestOptions): Promise<Run> =>
    run(ctx, await subjectOf(ctx, options.target), options, budgetFor(ctx, options.maxCostUsd))

function whyNoCases(subject: Subject, layer: Layer): Message {
  if (layer !== 'trigger') return outlinesAdvice(subject) ?? message('tests.skippedNoCases')
  return readTriggerCases(subject).outlines > 0
    ? message('trigger.onlyOutlines', { skill: subject.label, mark: OUTLINE_MARK })
    : message('tests.skippedNoCases')
}

function reasonToSkip(subject: Subject, options: TestOptions, layer: Layer): Message | undefined {
  const { cases, problems } = layer === 'trigger' ? readTriggerCases(subject) : readBehaviorCases(subject)
  if (cases.length === 0 && problems.length === 0) return whyNoCases(subject, layer)
  return layer === 'benchmark' && options.savedRuns ? message('tests.skippedSaved') : undefined
}

export async function planTests(
  ctx: Context,
  { layer, ...options }: ParsedInput<'tests.plan'>,
): Promise<TestPlan> {
  const subject = await subjectOf(ctx, options.target)
  if (layer === 'draft') return planDraft(ctx, subject, options)
  if (layer !== 'all') return PLANS[layer](ctx, subject, options)

  const plans: TestPlan[] = []
  const notices: Message[] = []
  for (const each of ORDER.filter((one) => !reasonToSkip(subject, options, one))) {
    // The layers before one that cannot run still do.
    const plan = await PLANS[each](ctx, subject, options).catch(
      (error: unknown) => void notices.push(toFailure(error).said),
    )
    if (!plan) break
    plans.push(plan)
  }
  return combinePlans(plans, budgetFor(ctx, options.maxCostUsd).maxUsd, notices)
}

/** Stops at the first layer that fails or cannot run. All of them share one cost cap. */
export async function runAll(ctx: Context, options: TestOptions): Promise<TestReport> {
  const subject = await subjectOf(ctx, options.target)
  const budget = budgetFor(ctx, options.maxCostUsd)
  const lint = await lintTargets(ctx, { targets: [options.target] })
  const verdict = lint.some(({ severity }) => severity === 'error') ? 'fail' : 'pass'
  const report: Omit<TestReport, 'file'> = { skill: subject.label, verdict, lint, runs: [], skipped: [] }

  for (const layer of ORDER) {
    const said = isBad(report.verdict)
      ? message('tests.skippedAfterFailure')
      : reasonToSkip(subject, options, layer)
    if (said) {
      report.skipped.push({ layer, said })
      continue
    }
    try {
      const run = await RUNS[layer](ctx, subject, options, budget)
      report.runs.push(run)
      if (run.verdict !== 'pass') report.verdict = run.verdict
    } catch (error) {
      ctx.job.throwIfCancelled()
      report.skipped.push({ layer, said: toFailure(error).said, isError: true })
      report.verdict = 'error'
    }
  }
  // Lint alone does not show that a skill works.
  if (report.verdict === 'pass' && report.runs.length === 0) report.verdict = 'inconclusive'
  const file = join(newRunFolder(ctx, subject), 'report.md')
  const shown = new SkillSecrets(ctx, subject.path).hide(report)
  writeFileSync(file, reportMarkdown(shown))
  return { ...shown, file }
}
