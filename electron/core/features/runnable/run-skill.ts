import { Refusal } from '#shared/errors.ts'
import { describe, message, type Message } from '#shared/messages.ts'
import type { Caller, ErrorType, RunResult, Values } from '#shared/model/runnable.ts'
import { isAgentShell } from '#core/foundation/clients/caller.ts'
import { errorCode, isFolder } from '#core/foundation/disk/locate.ts'
import { dataFolderOf, writingFolderOf } from '#core/kernel/manifests/data-folder.ts'
import { checkInputs } from '#core/kernel/manifests/inputs.ts'
import type { StoredRunnable } from '#core/kernel/manifests/stored.ts'
import { assertHeld, pinnedAround } from '#core/kernel/tools/pinned-copies.ts'
import { afterCall, versionFor } from '#core/services/candidates/canary.ts'
import { execute, setupProblem, type Execution, type RunContext } from './execution/execute.ts'
import { replyOf } from './execution/reply.ts'
import { awaitConfirmation, claim, logCall, newRequestId } from './health/calls.ts'
import { runnablesWith } from './in-project.ts'
import { trustedCode, trustOf } from './trust/check.ts'

interface Request {
  id: string
  input: Values
  /** Where it is asked for. In a locked project, the locked version runs. */
  cwd?: string | undefined
  /** A person has agreed to the write. */
  confirm?: boolean | undefined
  /** The pending request that they agreed to. */
  requestId?: string | undefined
}

type Ending = Omit<Execution, 'peakMemoryMb'>

const withoutRunning = (status: RunResult['status'], error: ErrorType | null, said: Message): Ending => ({
  status,
  output: null,
  error,
  said,
  // The name of an unknown input is the caller's text, which the log must not hold.
  detail:
    error === null || said.code === 'input.unknown' || said.code === 'input.noneTaken'
      ? null
      : describe(said),
  degraded: false,
  attempts: 0,
  milliseconds: 0,
})

/** Checking Python's packages takes as long as a call, so it is skipped once this trusted code has succeeded. */
const hasWorked = ({ db }: RunContext, { uid }: StoredRunnable, since: number): boolean =>
  db.get("SELECT 1 FROM sm_calls WHERE skill_uid = ? AND at >= ? AND status = 'success'", uid, since) !==
  undefined

/** One call, from the trust check to the log. It throws only for an unknown skill, and when cancelled. */
export async function runSkill(ctx: RunContext, request: Request, caller: Caller): Promise<RunResult> {
  const pinned = pinnedAround(ctx, request.cwd)
  const runnable = runnablesWith(ctx, pinned).find(({ id }) => id === request.id)
  if (!runnable) throw new Refusal('run.notRunnable', { skill: request.id })
  const { uid, id: skill } = runnable
  const version = pinned.has(skill)
    ? { folder: assertHeld(runnable.path), manifest: runnable.manifest, trial: null, side: null }
    : versionFor(ctx, runnable, request)
  const { folder } = version
  const trusted = trustedCode(ctx, runnable, folder)
  const manifest = trusted?.manifest ?? version.manifest
  const { writes, model } = manifest.executor
  let requestId = newRequestId()

  const log = (ending: Ending): void => {
    const { status, error, detail, degraded, attempts, milliseconds } = ending
    const call = { requestId, version: manifest.version, caller, status, error, detail }
    try {
      logCall(ctx, uid, version, { ...call, degraded, attempts, milliseconds })
      afterCall(ctx, runnable, version)
    } catch (trouble) {
      // A write that has happened must not be reported as an error, and be asked for again.
      if (!errorCode(trouble)?.startsWith('SQLITE_')) throw trouble
    }
  }
  const finish = async (ending: Ending, input: Values = {}): Promise<RunResult> => {
    log(ending)
    const { status, output, error, degraded } = ending
    const { message: text, said } = await replyOf(ctx, manifest, ending, input)
    const { schema_version } = manifest
    return { status, output, message: text, requestId, schema_version, error, said, degraded }
  }

  if (!trusted) {
    const code = trustOf(ctx, runnable, folder) === 'changed' ? 'run.changed' : 'run.untrusted'
    return finish(withoutRunning('rejected', 'untrusted', message(code, { skill })))
  }
  if (caller === 'hook' && (writes || model || !runnable.onPrompt))
    return finish(withoutRunning('rejected', 'untrusted', message('run.notOnPrompt', { skill })))
  const checked = checkInputs(manifest, request.input)
  if ('problem' in checked) return finish(withoutRunning('rejected', 'input', checked.problem))
  const { input } = checked
  const needsCheck = manifest.executor.command === null && !hasWorked(ctx, runnable, trusted.at)
  const missing = needsCheck && (await setupProblem(ctx, folder))
  if (missing) return finish(withoutRunning('failed', 'setup', missing), input)

  const write = { uid, codeHash: trusted.hash, input }
  const byAgent = (ctx.via ?? caller) === 'cli' && isAgentShell(ctx.env)
  if (writes && (!request.confirm || byAgent)) {
    awaitConfirmation(ctx, { ...write, requestId })
    return finish(
      withoutRunning('pending', null, message(byAgent ? 'run.pendingForPerson' : 'run.pending', { skill })),
    )
  }
  if (request.confirm && request.requestId !== undefined) {
    const refused = claim(ctx, { ...write, requestId: request.requestId })
    if (refused) {
      const error = refused === 'run.alreadyConfirmed' ? 'busy' : 'input'
      return finish(withoutRunning('rejected', error, message(refused)))
    }
    requestId = request.requestId
  }
  // If this process is cancelled or killed, the log still shows that the write may have happened.
  if (writes)
    log({ ...withoutRunning('pending', null, message('run.done')), detail: describe(message('run.begun')) })
  const data = dataFolderOf(ctx, runnable)
  const keepIn = writes ? writingFolderOf(ctx, requestId) : undefined
  const result = await finish(await execute(ctx, { folder, manifest, data, requestId, keepIn }, input), input)
  return keepIn && isFolder(keepIn) ? { ...result, filesIn: keepIn } : result
}
