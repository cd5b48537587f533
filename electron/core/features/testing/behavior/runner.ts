import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { BehaviorCase, BehaviorRun, CaseResult, Grade, TestAgent } from '#shared/model/testing.ts'
import { vendorOf } from '#core/foundation/clients/model-names.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { NO_COST, type Budget } from '#core/services/models/budget.ts'
import { chooseModel, judgeName } from '#core/services/models/choose.ts'
import { maskOf } from '#core/services/models/masked.ts'
import type { Model } from '#core/services/models/model.ts'
import { chooseAgentAndModel } from '../agents/agent-model.ts'
import { launchAgent } from '../agents/launch.ts'
import type { GivenSkill } from '../agents/skill-copy.ts'
import type { Subject } from '../common/subject.ts'
import { promptOf, type Attempt } from './attempt.ts'
import { readBehaviorCases } from './cases.ts'
import { compileChecks } from './checks.ts'
import { changeFiles, gatherFiles, inputsOf, placeInputs, shownFiles } from './files.ts'
import { judgeAttempt, statementsOf } from './judge.ts'
import { loadAttempt, saveAttempt } from './saved.ts'
import { simulate } from './simulate.ts'

export interface Runner {
  mode: BehaviorRun['mode']
  agent: TestAgent | null
  model: string | null
  judge: Model | undefined
  /** A `skillFolder` of `null` runs without the skill. `saveAs` is a file for a real agent's output. Only cancelling rejects. */
  run: (
    testCase: BehaviorCase,
    skillFolder: string | null,
    saveAs?: string,
    beside?: GivenSkill,
  ) => Promise<CaseResult>
}

/** Whoever does the task. */
interface Performer extends Pick<Runner, 'mode' | 'agent' | 'model'> {
  attempt: (
    testCase: BehaviorCase,
    skill: GivenSkill | null,
    saveAs?: string,
    beside?: GivenSkill,
  ) => Promise<Attempt>
}

function realAgent(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Performer {
  const { maxTurns, maxSeconds } = options
  const { agent, id } = chooseAgentAndModel(ctx, options)
  const attempt: Performer['attempt'] = (testCase, skill, saveAs, beside) => {
    budget.assertRoom()
    const { hide, restore } = maskOf(ctx)
    const inputs = shownFiles(inputsOf(subject, testCase), hide)
    const prepare = (workFolder: string): void => placeInputs(subject, inputs, workFolder)
    const launch = {
      agent,
      model: id,
      prompt: promptOf(testCase),
      skill,
      beside,
      prepare,
      maxTurns,
      maxSeconds,
      maxCostUsd: budget.remainingUsd,
    }
    return launchAgent(ctx, launch, ({ raw, ...result }, workFolder, hideKeys) => {
      budget.spendOnTurns(result.cost, result.turns)
      const files = changeFiles(gatherFiles(workFolder, testCase, inputs), hideKeys)
      if (saveAs) saveAttempt(saveAs, raw, { ...result, files })
      return Promise.resolve({
        ...result,
        output: restore(result.output),
        files: changeFiles(files, restore),
      })
    })
  }
  return { mode: 'agent', agent, model: (id && options.model) ?? null, attempt }
}

function performerFor(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Performer {
  if (options.savedRuns) {
    if (options.simulated) throw new Refusal('behavior.savedAndSimulated')
    const folder = expandPath(ctx.paths.home, options.savedRuns)
    if (!isFolder(folder)) throw new Refusal('error.notAFolder', { path: folder })
    return {
      mode: 'saved',
      agent: null,
      model: null,
      attempt: (testCase) => loadAttempt(folder, testCase),
    }
  }
  if (!options.simulated) return realAgent(ctx, subject, options, budget)

  const model = chooseModel(ctx, budget, options.model)
  if (!model) throw new Refusal('behavior.noModel')
  const attempt: Performer['attempt'] = (testCase, skill, _saveAs, beside) => {
    // The markers are undone, because checks need the real values. What is left out of a file of credentials stays out.
    const { hide, restore } = maskOf(ctx)
    const inputs = changeFiles(shownFiles(inputsOf(subject, testCase), hide), restore)
    return simulate(model, testCase, inputs, [skill ?? [], beside ?? []].flat(), options)
  }
  return { mode: 'simulated', agent: null, model: model.name, attempt }
}

const UNFINISHED: Grade = {
  kind: 'assertion',
  text: 'The agent finishes within the turn limit',
  passed: false,
  evidence: 'It ran out of turns.',
}

/**
 * Running out of turns is the agent's own doing. Running out of time may be a slow service's, so it says something
 * of the skill only if the case set a time of its own.
 */
function faultOf({ ended, error, seconds, blocked }: Attempt, { checks }: BehaviorCase): CaseResult['error'] {
  if (blocked) return message(blocked === 'refused' ? 'headless.noSandbox' : 'headless.brokenSandbox')
  if (ended === 'done' || ended === 'turn-cap') return null
  if (ended === 'time-cap' && (seconds ?? 0) > (checks.maxSeconds ?? Infinity)) return null
  return ended === 'error' ? (error ?? message('behavior.agentFailed')) : message(`headless.${ended}`)
}

/** Whether the command has a judge although the user chose none. `judgeName` says which. */
function hasDefaultJudge(
  ctx: Context,
  subject: Subject,
  mode: Runner['mode'],
  model: string | undefined,
): boolean {
  const { testModel } = readSettings(ctx)
  if (!model) return true
  // A simulated run's model judges itself only if something must.
  if (mode === 'simulated')
    return !!testModel || readBehaviorCases(subject).cases.some((each) => statementsOf(each).length > 0)
  // `--model` has overruled the settings' model, so that one judges only if it is local or of the same vendor.
  return !!testModel && ['ollama', vendorOf(model)].includes(vendorOf(testModel))
}

function judgeFor(
  ctx: Context,
  subject: Subject,
  mode: Runner['mode'],
  { judge, model }: TestOptions,
): string | undefined {
  // With saved output, the only thing that a named model can be meant for is judging.
  if (mode === 'saved') return judgeName(ctx, { judge: judge ?? model })
  if (!judge && !readSettings(ctx).judgeModel && !hasDefaultJudge(ctx, subject, mode, model)) return undefined
  // A real agent's model does not judge, because there may be a login for it but no key.
  return judgeName(ctx, { judge, model: mode === 'simulated' ? model : undefined })
}

export function openRunner(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Runner {
  const { mode, agent, model, attempt } = performerFor(ctx, subject, options, budget)
  const named = judgeFor(ctx, subject, mode, options)
  const judge = named ? chooseModel(ctx, budget, named) : undefined
  // A plugin's skill is reported as `plugin:name`.
  const isOurs = (used: string): boolean =>
    [subject.linkName, subject.document.name].some((name) => used === name || used.endsWith(`:${name}`))

  const grade: Runner['run'] = async (testCase, skillFolder, saveAs, beside) => {
    const { id, prompt } = testCase
    const result: CaseResult = {
      case: id,
      prompt,
      verdict: 'error',
      grades: [],
      error: null,
      output: '',
      tools: [],
      skillUsed: false,
      model,
      cost: NO_COST,
      seconds: 0,
    }
    try {
      ctx.job.throwIfCancelled()
      // What could never be graded is not worth paying an agent for.
      const checks = await compileChecks(
        skillFolder === null ? { ...testCase.checks, skillUsed: undefined } : testCase.checks,
      )
      const needsJudge = statementsOf(testCase).length > 0
      if (needsJudge && !judge) throw new Refusal('behavior.noJudge')
      if (!needsJudge && checks.length === 0)
        throw new Refusal('behavior.nothingToGrade', { file: testCase.source })

      const done = await attempt(
        testCase,
        skillFolder === null ? null : { folder: skillFolder, name: subject.linkName },
        saveAs,
        beside,
      )
      const { output, tools, cost, seconds } = done
      Object.assign(result, {
        output,
        tools,
        cost,
        seconds: seconds ?? 0,
        model: done.model ?? model,
        skillUsed: done.skillsUsed.some(isOurs),
      })
      const error = faultOf(done, testCase)
      if (error) return { ...result, error }

      if (done.ended === 'turn-cap') result.grades.push(UNFINISHED)
      for (const { kind, text, look } of checks)
        result.grades.push({ kind, text, ...look(done, result.skillUsed) })
      if (needsJudge && judge) result.grades.push(...(await judgeAttempt(judge, testCase, done)))
      return { ...result, verdict: result.grades.every(({ passed }) => passed) ? 'pass' : 'fail' }
    } catch (error) {
      ctx.job.throwIfCancelled()
      return { ...result, error: toFailure(error).said }
    }
  }
  // Checks need the real values. A result is printed, kept and put in reports, so it holds none.
  const run: Runner['run'] = async (...given) => {
    const result = await grade(...given)
    const { hide } = maskOf(ctx)
    const grades = result.grades.map((each) => ({ ...each, evidence: hide(each.evidence) }))
    return { ...result, output: hide(result.output), grades }
  }
  return { mode, agent, model, judge, run }
}
