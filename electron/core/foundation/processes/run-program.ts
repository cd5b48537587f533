import { createInterface } from 'node:readline'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { secretHider } from '#core/foundation/secrets/held.ts'
import { supervise } from './supervise.ts'

interface Program {
  command: string
  args: string[]
  cwd: string
  env: Environment
  input?: string
  maxSeconds: number
  onLine?: (line: string) => 'stop' | void
}

interface ProgramResult {
  stdout: string
  stderr: string
  code: number | null
  timedOut: boolean
  stopped: boolean
}

/**
 * Supervises an agent's program for a command. The values of keys and tokens in its environment are hidden in what it
 * printed. Cancelling rejects, once the program has ended.
 */
export async function runProgram(
  ctx: Context,
  { command, args, env, onLine, ...rest }: Program,
): Promise<ProgramResult> {
  ctx.job.throwIfCancelled()
  const { ELECTRON_RUN_AS_NODE: _node, ...inherited } = env
  const hide = secretHider(env, ctx.keys)
  let stopped = false
  const { stdout, stderr, code, exceeded } = await supervise([command, ...args], {
    ...rest,
    env: inherited,
    signal: ctx.job.signal,
    follow: (output, stop) => {
      if (!onLine) return
      createInterface({ input: output }).on('line', (line) => {
        stopped ||= onLine(hide(line)) === 'stop'
        if (stopped) stop()
      })
    },
  }).catch((error: unknown) => {
    throw errorCode(error) === 'ENOENT' ? new Refusal('error.noProgram', { command }) : error
  })
  ctx.job.throwIfCancelled()
  return { stdout: hide(stdout), stderr: hide(stderr), code, timedOut: exceeded === 'timeout', stopped }
}
