import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { BehaviorCase, BehaviorRun, CaseResult, Grade, TestAgent } from '#shared/model/testing.ts'
import type { Context } from '../../context.ts'
import { isFolder } from '../../disk/locate.ts'
import { NO_COST, type Budget } from '../../models/budget.ts'
import { chooseJudge, chooseModel } from '../../models/choose.ts'
import type { Model } from '../../models/model.ts'
import { AGENT_VENDORS, parseModelName, vendorOf } from '../../models/names.ts'
import { expandPath } from '../../paths.ts'
import { readSettings } from '../../settings.ts'
import { launchAgent } from '../agents/launch.ts'
import type { GivenSkill } from '../agents/skill-copy.ts'
import type { Subject } from '../subject.ts'
import { promptOf, type Attempt } from './attempt.ts'
import { compileChecks } from './checks.ts'
import { gatherFiles, inputsOf, placeInputs, maskFiles } from './files.ts'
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
  vendor: string | undefined
  attempt: (
    testCase: BehaviorCase,
    skill: GivenSkill | null,
    saveAs?: string,
    beside?: GivenSkill,
  ) => Promise<Attempt>
}

function realAgent(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Performer {
  const { agent = readSettings(ctx).testAgent, maxTurns, maxSeconds } = options
  // An agent knows nothing of our `vendor:` prefix, and `claude` or `codex` alone means its own default.
  const id = parseModelName(options.model ?? '').id || undefined
  const model = id && options.model
  const attempt: Performer['attempt'] = (testCase, skill, saveAs, beside) => {
    budget.assertRoom()
    const inputs = inputsOf(subject, testCase)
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
    return launchAgent(ctx, launch, ({ raw, ...result }, workFolder, hide) => {
      budget.spend(result.cost)
      const done = { ...result, files: maskFiles(gatherFiles(workFolder, testCase, inputs), hide) }
      if (saveAs) saveAttempt(saveAs, raw, done)
      return Promise.resolve(done)
    })
  }
  return {
    mode: 'agent',
    agent,
    model: model ?? null,
    vendor: model ? vendorOf(model) : AGENT_VENDORS[agent],
    attempt,
  }
}

function performerFor(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Performer {
  if (options.savedRuns) {
    if (options.simulated) throw new Refusal('behavior.savedAndSimulated')
    const folder = expandPath(ctx.paths.home, options.savedRuns)
    if (!isFolder(folder)) throw new Refusal('error.notAFolder', { path: folder })
    const vendor = options.agent && AGENT_VENDORS[options.agent]
    return {
      mode: 'saved',
      agent: null,
      model: null,
      vendor,
      attempt: (testCase) => Promise.resolve(loadAttempt(folder, testCase)),
    }
  }
  if (!options.simulated) return realAgent(ctx, subject, options, budget)

  const model = chooseModel(ctx, budget, options.model)
  if (!model) throw new Refusal('behavior.noModel')
  const attempt: Performer['attempt'] = (testCase, skill, _saveAs, beside) =>
    simulate(model, testCase, inputsOf(subject, testCase), [skill ?? [], beside ?? []].flat(), options)
  return { mode: 'simulated', agent: null, model: model.name, vendor: model.vendor, attempt }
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

export function openRunner(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Runner {
  const { mode, agent, model, vendor, attempt } = performerFor(ctx, subject, options, budget)
  // With saved output, the only thing that a named model can be meant for is judging.
  const judge = chooseJudge(
    ctx,
    budget,
    options.judge ?? (mode === 'saved' ? options.model : undefined),
    vendor,
  )
  // A plugin's skill is reported as `plugin:name`.
  const isOurs = (used: string): boolean =>
    [subject.linkName, subject.document.name].some((name) => used === name || used.endsWith(`:${name}`))

  const run: Runner['run'] = async (testCase, skillFolder, saveAs, beside) => {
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
  return { mode, agent, model, judge, run }
}
