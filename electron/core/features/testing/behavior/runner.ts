import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { BehaviorCase, BehaviorRun, CaseResult, Grade, TestAgent } from '#shared/model/testing.ts'
import { webToolsAmong } from '#core/foundation/clients/common/recipe.ts'
import { vendorOf } from '#core/foundation/clients/model-names.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { isOffline } from '#core/foundation/network/http.ts'
import { NO_COST, type Budget } from '#core/services/models/budget.ts'
import { chooseModel, judgeName } from '#core/services/models/choose.ts'
import { maskOf } from '#core/services/models/masked.ts'
import type { Model } from '#core/services/models/model.ts'
import { chooseAgentAndModel } from '../agents/agent-model.ts'
import { launchAgent } from '../agents/launch.ts'
import type { GivenSkill } from '../agents/skill-copy.ts'
import type { Subject } from '../common/subject.ts'
import { promptOf, turnsFor, type Attempt } from './attempt.ts'
import { readBehaviorCases, selectCases } from './cases.ts'
import { compileChecks } from './checks.ts'
import { changeFiles, gatherFiles, inputsOf, placeInputs, shownFiles } from './files.ts'
import { judgeAttempt, needsJudge } from './judge.ts'
import { loadAttempt, saveAttempt } from './saved.ts'
import { readCheckCode, runCheckScript } from './script.ts'
import { requireAgreedCode } from './seen.ts'
import { simulate } from './simulate.ts'

export interface Runner {
  mode: BehaviorRun['mode']
  agent: TestAgent | null
  model: string | null
  judge: Model | undefined
  /** A `skillFolder` of `null` runs without the skill. Only a real agent saves output. Only cancelling rejects. */
  run: (
    testCase: BehaviorCase,
    skillFolder: string | null,
    saveIn?: string,
    beside?: GivenSkill,
  ) => Promise<CaseResult>
}

/** What does the task: a real agent, a simulation or saved output. */
interface Performer extends Pick<Runner, 'mode' | 'agent' | 'model'> {
  attempt: (testCase: BehaviorCase, skills: GivenSkills, saveIn?: string) => Promise<Attempt>
}

type GivenSkills = { skill: GivenSkill | null; beside?: GivenSkill }

function realAgent(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Performer {
  const { agent, id } = chooseAgentAndModel(ctx, options)
  const attempt: Performer['attempt'] = (testCase, skills, saveIn) => {
    budget.assertRoom()
    const { hide, restore } = maskOf(ctx)
    const inputs = shownFiles(inputsOf(subject, testCase), hide)
    const prepare = (workFolder: string): void => placeInputs(subject, inputs, workFolder)
    const tools = testCase.allowedTools
    if (isOffline(ctx.env) && webToolsAmong(tools).length > 0) throw new Refusal('behavior.webOffline')
    const caps = {
      tools,
      maxTurns: turnsFor(testCase, options),
      maxSeconds: options.maxSeconds,
      maxCostUsd: budget.remainingUsd,
    }
    const launch = { agent, model: id, prompt: promptOf(testCase), prepare, ...skills, ...caps }
    return launchAgent(ctx, launch, ({ raw, ...result }, workFolder, hideKeys) => {
      budget.spendOnTurns(result.cost, result.turns)
      const files = changeFiles(gatherFiles(workFolder, testCase, inputs), hideKeys)
      if (saveIn) saveAttempt(saveIn, testCase, raw, { ...result, files })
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
    return { mode: 'saved', agent: null, model: null, attempt: (testCase) => loadAttempt(folder, testCase) }
  }
  if (!options.simulated) return realAgent(ctx, subject, options, budget)

  const model = chooseModel(ctx, budget, options.model)
  if (!model) throw new Refusal('behavior.noModel')
  const attempt: Performer['attempt'] = (testCase, { skill, beside }) => {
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
 * Running out of turns is a failure of the skill. Running out of time may be due to a slow service, so it is an
 * error unless the case sets a time limit of its own.
 */
function faultOf({ ended, error, seconds, blocked }: Attempt, { checks }: BehaviorCase): CaseResult['error'] {
  if (blocked) return message(blocked === 'refused' ? 'headless.noSandbox' : 'headless.brokenSandbox')
  if (ended === 'done' || ended === 'turn-cap') return null
  if (ended === 'time-cap' && (seconds ?? 0) > (checks.maxSeconds ?? Infinity)) return null
  return ended === 'error' ? (error ?? message('behavior.agentFailed')) : message(`headless.${ended}`)
}

/** These look at what a command may make, change or print. */
const OF_RESULTS: Grade['kind'][] = ['files', 'script', 'outputMatches', 'outputSchema']

function judgeFor(ctx: Context, subject: Subject, mode: Runner['mode'], options: TestOptions) {
  const { judge, model } = options
  const { testModel, judgeModel } = readSettings(ctx)
  // With saved output, a named model can only be meant as the judge.
  if (mode === 'saved') return judgeName(ctx, { judge: judge ?? model })
  const isSettled = Boolean(judge ?? judgeModel) || !model
  if (mode === 'simulated') {
    // A model that was named only to simulate judges itself only if a case needs a judge.
    const isWanted = isSettled || testModel || readBehaviorCases(subject).cases.some(needsJudge)
    return isWanted ? judgeName(ctx, options) : undefined
  }
  // The agent's model never judges, as there may be a login for it but no key. If `--model` has overruled the
  // settings' model, that one judges only if it is local or of the same vendor.
  const mayJudge = isSettled || ['ollama', vendorOf(model ?? '')].includes(vendorOf(testModel ?? ''))
  return mayJudge ? judgeName(ctx, { judge }) : undefined
}

/** A judge without a key is no obstacle to cases that have only checks. */
function openJudge(ctx: Context, subject: Subject, options: TestOptions, budget: Budget, name: string) {
  try {
    return chooseModel(ctx, budget, name)
  } catch (error) {
    if (toFailure(error).said.code !== 'error.modelNoKey' || selectCases(subject, options).some(needsJudge))
      throw error
    return undefined
  }
}

export function openRunner(ctx: Context, subject: Subject, options: TestOptions, budget: Budget): Runner {
  const { mode, agent, model, attempt } = performerFor(ctx, subject, options, budget)
  const named = judgeFor(ctx, subject, mode, options)
  const judge = named ? openJudge(ctx, subject, options, budget, named) : undefined
  // A plugin's skill is reported as `plugin:name`.
  const isOurs = (used: string): boolean =>
    [subject.linkName, subject.document.name].some((name) => used === name || used.endsWith(`:${name}`))

  const attemptAndGrade: Runner['run'] = async (testCase, skillFolder, saveIn, beside) => {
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
      const isJudged = needsJudge(testCase)
      if (isJudged && !judge) throw new Refusal('behavior.noJudge')
      const code = testCase.checks.script && readCheckCode(subject, testCase.checks.script)
      if (code) requireAgreedCode(ctx, code)
      if (!isJudged && !code && checks.length === 0)
        throw new Refusal('behavior.nothingToGrade', { file: testCase.source })

      const skill = skillFolder === null ? null : { folder: skillFolder, name: subject.linkName }
      const done = await attempt(testCase, { skill, beside }, saveIn)
      const { output, tools, cost, seconds } = done
      const skillUsed = done.skillsUsed.some(isOurs)
      Object.assign(result, {
        output,
        tools,
        cost,
        skillUsed,
        seconds: seconds ?? 0,
        model: done.model ?? model,
      })
      const error = faultOf(done, testCase)
      if (error) return { ...result, error }

      if (done.ended === 'turn-cap') result.grades.push(UNFINISHED)
      for (const { kind, text, look } of checks)
        result.grades.push({ kind, text, ...look(done, result.skillUsed) })
      if (code)
        result.grades.push({
          kind: 'script',
          text: code.command.join(' '),
          ...(await runCheckScript(ctx, code, done)),
        })
      const judged = isJudged && judge ? await judgeAttempt(judge, testCase, done) : []
      const open = [
        ...result.grades.filter(({ kind, passed }) => done.pretended && !passed && OF_RESULTS.includes(kind)),
        ...judged.flatMap(({ grade, isOpen }) => (isOpen ? grade : [])),
      ]
      const grades = [...result.grades, ...judged.map(({ grade }) => grade)].filter(
        (each) => !open.includes(each),
      )
      const verdict = grades.every(({ passed }) => passed) ? 'pass' : 'fail'
      if (open.length === 0) return { ...result, grades, verdict }
      const check = open.map(({ text }) => `“${text.replace(/(?:: |(?<=\p{L})[.。])$/u, '')}”`).join(', ')
      const doubt = message('behavior.needsCommand', { check })
      return { ...result, grades, verdict: verdict === 'pass' ? 'inconclusive' : verdict, error: doubt }
    } catch (error) {
      ctx.job.throwIfCancelled()
      return { ...result, error: toFailure(error).said }
    }
  }
  // Checks need the real values. A result is printed, kept and put in reports, so it holds none.
  const run: Runner['run'] = async (...given) => {
    const result = await attemptAndGrade(...given)
    const { hide } = maskOf(ctx)
    const grades = result.grades.map((each) => ({ ...each, evidence: hide(each.evidence) }))
    return { ...result, output: hide(result.output), grades }
  }
  return { mode, agent, model, judge, run }
}
