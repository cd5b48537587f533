import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { causeOf, Refusal } from '#shared/errors.ts'
import { describe, message, type Message } from '#shared/messages.ts'
import type { ErrorType, Manifest, RunResult, Values } from '#shared/model/runnable.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { newProcessFolder } from '#core/foundation/disk/process-folder.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { supervise, type ProcessResult } from '#core/foundation/processes/supervise.ts'
import { isValues } from '#core/kernel/manifests/inputs.ts'
import {
  type Answer,
  answerIn,
  classAnswerIn,
  causeIn,
  loadValidator,
  outputProblem,
  withoutTrace,
  causeGivenIn,
} from './answer.ts'
import type { ModelDoor } from './model-door.ts'
import { interpreterOf, missingRequirements, pythonCommand } from './python.ts'
import { isPlainFailure, neutralVerdictIn, objectionIn } from './status.ts'
import { copySkillInto, launchOf, pick, removeScratch, stampsIn, removeUnchangedCopies } from './workplace.ts'

export const RETRY_WAITS_MS = [200, 800, 2400]
/** `EX_TEMPFAIL` of sysexits.h. */
const TRY_AGAIN = 75
const LONGEST_OBJECTION = 300
const NETWORK_TROUBLE =
  /\b(?:ECONN(?:REFUSED|RESET)|ETIMEDOUT|EAI_AGAIN|fetch failed|URLError|(?:Connect(?:ion(?:Refused|Reset|Aborted)?)?|Timeout)Error|(?:Connect|Read)Timeout(?:Error)?)\b/

export type RunContext = LightContext &
  Partial<Pick<Context, 'job' | 'keys' | 'via'>> & { wait?: (milliseconds: number) => Promise<void> }

interface Code {
  folder: string
  manifest: Manifest
  /** The lasting data folder. Without it, the handler gets an empty one that is deleted after the call. */
  data?: string
  requestId: string
  /** A working folder that is kept. Without it, what the handler writes is deleted after the call. */
  keepIn?: string | undefined
}

type Ran = ProcessResult & { modelTrouble: Message | undefined }

interface Outcome extends Answer {
  /** The handler itself said so. */
  verdict?: 'rejected' | 'pending'
  error: ErrorType | null
  /** Our own words, unless the handler gave its own. */
  said: Message | null
  transient?: boolean
}

export interface Execution extends Omit<Outcome, 'transient' | 'verdict'> {
  status: RunResult['status']
  /** The cause for the log, without secrets or the caller's input. */
  detail: string | null
  /** The fallback answered, and `error` says why it had to. */
  degraded: boolean
  attempts: number
  milliseconds: number
  peakMemoryMb: number | null
}

/** Only a call that fails has anything to hide, and the detector of secrets takes time to load. */
export const loadHiding = () => import('#core/foundation/secrets/call-log.ts')

const failure = (error: ErrorType, said: Message, transient = false): Outcome => ({
  output: null,
  error,
  said,
  transient,
})

export async function setupProblem(ctx: RunContext, folder: string): Promise<Message | undefined> {
  try {
    const names = await missingRequirements(ctx, folder)
    const params = {
      names: names.join(', '),
      python: interpreterOf(ctx),
      file: join(folder, 'requirements.txt'),
    }
    return names.length > 0 ? message('run.requirements', params) : undefined
  } catch (error) {
    if (error instanceof Refusal) return error.said
    throw error
  }
}

/** `null` where the handler's own words say enough. */
async function whyFailed(ctx: RunContext, manifest: Manifest, output: unknown): Promise<Message | null> {
  const [words, objection] = [causeGivenIn(output), objectionIn(manifest, output)]
  if (!objection || isPlainFailure(objection)) return words ? null : message('run.failed')
  const answer = `status ${JSON.stringify(objection[1])}${words ? `, ${withoutTrace(words)}` : ''}`
  const { withoutOwnSecrets } = await loadHiding()
  return message('run.notSuccess', {
    cause: clip(withoutOwnSecrets(ctx, manifest, answer), LONGEST_OBJECTION),
  })
}

async function checked(manifest: Manifest, output: unknown): Promise<Outcome> {
  const cause = await outputProblem(manifest, output)
  return cause ? failure('output', message('run.badOutput', { cause })) : { output, error: null, said: null }
}

function neutralOutcome(verdict: 'rejected' | 'pending', output: unknown): Outcome {
  const isRefusal = verdict === 'rejected'
  const said = causeGivenIn(output) ? null : message(isRefusal ? 'run.refused' : 'run.handlerPending')
  return { output, verdict, error: isRefusal ? 'input' : null, said }
}

async function outcomeOf(
  ctx: RunContext,
  { folder, manifest }: Code,
  ran: Ran,
  output: unknown,
): Promise<Outcome> {
  const { timeout_s, memory_mb, output_kb } = manifest.executor
  // A model's answer that was cut off is paid for unseen, so asking again could pass the cap.
  if (ran.exceeded === 'timeout')
    return failure('timeout', message('run.timeout', { limit: timeout_s }), !manifest.executor.model)
  if (ran.exceeded === 'memory') return failure('memory', message('run.memory', { limit: memory_mb }))
  if (ran.exceeded) return failure('output-size', message('run.outputSize', { limit: output_kb }))

  const verdict = neutralVerdictIn(manifest, output)
  if (verdict) return neutralOutcome(verdict, output)
  if (ran.code === 0 && output === undefined) return failure('output', message('run.notJson'))
  const objection = objectionIn(manifest, output)
  if (ran.code === 0 && !objection) return checked(manifest, output)
  // However the handler took it, the cause is the model, whose own calls were retried already.
  if (ran.modelTrouble) return { ...failure('setup', ran.modelTrouble), output: output ?? null }
  const transient = ran.code === TRY_AGAIN || (isValues(output) && output.transient === true)
  if (output !== undefined)
    return { output, error: 'handler', said: await whyFailed(ctx, manifest, output), transient }

  const { withoutOwnSecrets } = await loadHiding()
  const cause = causeIn(withoutOwnSecrets(ctx, manifest, ran.stderr))
  const missing = cause.startsWith('ModuleNotFoundError') && (await setupProblem(ctx, folder))
  if (missing) return failure('setup', missing)
  const said =
    ran.code === null
      ? message('run.killed')
      : message(cause ? 'run.threw' : 'run.exited', { cause, code: ran.code })
  return failure('crash', said, transient || ran.code === null || NETWORK_TROUBLE.test(cause))
}

async function causeForLog(ctx: RunContext, manifest: Manifest, { said, output }: Outcome, input: Values) {
  const { withoutOwnSecrets, withoutValues } = await loadHiding()
  const cause = said ? said.params.cause : withoutTrace(causeGivenIn(output) ?? '')
  const hidden = typeof cause === 'string' && withoutValues(withoutOwnSecrets(ctx, manifest, cause), input)
  return hidden || (said && describe(said))
}

async function start(ctx: RunContext, code: Code, words: string[], input: Values): Promise<Ran> {
  const { folder, manifest, requestId, keepIn } = code
  const { timeout_s, memory_mb, output_kb, env: declared, model } = manifest.executor
  const scratch = newProcessFolder(join(ctx.paths.state, 'calls'))
  let copiedStamps = new Map<string, string>()
  let door: ModelDoor | undefined
  try {
    // Only a hook has a light context, and it runs no skill that uses a model.
    if (model) door = await (await import('./model-door.ts')).openModelDoor(ctx as Context, folder, manifest)
    const [cwd, temporary] = [keepIn ?? join(scratch, 'work'), join(scratch, 'tmp')]
    const data = code.data ?? join(scratch, 'data')
    copySkillInto(cwd, folder)
    for (const each of [temporary, data]) mkdirSync(each, { recursive: true })
    if (keepIn) copiedStamps = new Map(stampsIn(keepIn))
    const { command, env } = launchOf(ctx.env, folder, words)
    const running = supervise(command, {
      cwd,
      env: {
        ...pick(ctx.env, declared),
        ...env,
        ...Object.fromEntries(['TMPDIR', 'TEMP', 'TMP'].map((name) => [name, temporary])),
        SKILL_DIR: folder,
        SKILL_DATA_DIR: data,
        SKILL_REQUEST_ID: requestId,
        SKILL_MODEL_URL: door?.url,
      },
      input: JSON.stringify(input),
      maxSeconds: timeout_s,
      limits: { memoryMb: memory_mb, outputBytes: output_kb * 1024 },
      signal: ctx.job?.signal,
    })
    // The validator loads while the handler runs, which saves time.
    const [ran] = await Promise.all([running, loadValidator()])
    return { ...ran, modelTrouble: door?.trouble }
  } finally {
    await door?.close()
    if (keepIn) removeUnchangedCopies(keepIn, copiedStamps)
    removeScratch(scratch)
  }
}

/** Runs the handler within its limits, with its retries and fallback. It neither checks trust nor logs. */
export async function execute(ctx: RunContext, code: Code, input: Values): Promise<Execution> {
  const { folder, manifest } = code
  const { writes, fallback, isClass, config = {} } = manifest.executor
  const started = performance.now()
  let peakMemoryMb: number | null = null
  const attempt = async (command: string[]): Promise<Outcome> => {
    ctx.job?.throwIfCancelled()
    let ran
    try {
      ran = await start(ctx, code, command, isClass ? { params: input, config } : input)
    } catch (error) {
      const isAbsent = errorCode(error) === 'ENOENT' && causeOf(error).startsWith('spawn')
      const params = { command: command[0] ?? '', cause: causeOf(error) }
      return failure('setup', message(isAbsent ? 'error.noProgram' : 'run.notStarted', params))
    }
    if (ran.code !== 0) ctx.job?.throwIfCancelled()
    if (ran.peakMemoryMb) peakMemoryMb = Math.max(peakMemoryMb ?? 0, ran.peakMemoryMb)
    const answer = isClass ? classAnswerIn(ran.stdout) : { output: answerIn(ran.stdout) }
    return { ...answer, ...(await outcomeOf(ctx, code, ran, answer.output)) }
  }
  const wait = ctx.wait ?? ((time) => sleep(time, undefined, { signal: ctx.job?.signal }).catch(() => {}))

  const command = manifest.executor.command ?? (await pythonCommand(ctx, folder, isClass))
  let outcome = await attempt(command)
  let attempts = 1
  for (const time of writes ? [] : RETRY_WAITS_MS) {
    if (!outcome.transient) break
    await wait(time)
    outcome = await attempt(command)
    attempts++
  }
  const fallbackOutcome =
    outcome.transient &&
    !writes &&
    fallback &&
    (await ('output' in fallback ? checked(manifest, fallback.output) : attempt(fallback.command)))

  const degraded = Boolean(
    fallbackOutcome && !fallbackOutcome.error && !objectionIn(manifest, fallbackOutcome.output),
  )
  const { error, said, verdict, reply, mapperError } = outcome
  return {
    status: verdict ?? (error && !degraded ? 'failed' : 'success'),
    ...(!degraded && { reply, mapperError }),
    output: fallbackOutcome && degraded ? fallbackOutcome.output : outcome.output,
    error,
    said: degraded ? null : said,
    detail: error && (await causeForLog(ctx, manifest, outcome, input)),
    degraded,
    attempts,
    milliseconds: performance.now() - started,
    peakMemoryMb,
  }
}
