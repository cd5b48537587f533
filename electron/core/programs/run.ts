import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '../context.ts'
import { errorCode } from '../disk/locate.ts'
import type { Environment } from '../paths.ts'
import { signalGroup } from './process-tree.ts'
import { secretHider } from './secrets.ts'

/** Time for an agent to end the commands that it started in process groups of their own. */
const GRACE_MS = 2000
const LONGEST_TIMER_MS = 2 ** 31 - 1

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
 * Runs a program with no shell, and leaves nothing of its process group running. The values of keys and tokens in
 * its environment are hidden in what it printed. Cancelling rejects, once the program has ended.
 */
export async function runProgram(
  ctx: Context,
  { command, args, cwd, env, input, maxSeconds, onLine }: Program,
): Promise<ProgramResult> {
  ctx.job.throwIfCancelled()
  const { ELECTRON_RUN_AS_NODE: _node, ...inherited } = env
  const detached = process.platform !== 'win32'
  const child = spawn(command, args, { cwd, env: inherited, detached, windowsHide: true })
  const { pid } = child
  if (pid === undefined) {
    const [error] = (await once(child, 'error')) as [Error]
    throw errorCode(error) === 'ENOENT' ? new Refusal('error.noProgram', { command }) : error
  }

  const hide = secretHider(env, ctx.keys)
  const result: ProgramResult = { stdout: '', stderr: '', code: null, timedOut: false, stopped: false }
  const kill = (): void => signalGroup(pid, 'SIGKILL')
  let grace: NodeJS.Timeout | undefined
  const end = (): void => {
    if (grace) return
    signalGroup(pid, 'SIGTERM')
    grace = setTimeout(() => {
      kill()
      // A process that left the group may still hold the pipes open.
      child.stdout.destroy()
      child.stderr.destroy()
    }, GRACE_MS)
  }
  const timeOut = (): void => {
    result.timedOut = !grace
    end()
  }
  const deadline = setTimeout(timeOut, Math.min(maxSeconds * 1000, LONGEST_TIMER_MS))

  child.stdin.on('error', () => {}).end(input)
  child.stdout.setEncoding('utf8').on('data', (text: string) => (result.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text: string) => (result.stderr += text))
  if (onLine)
    createInterface({ input: child.stdout }).on('line', (line) => {
      if (result.stopped || onLine(hide(line)) !== 'stop') return
      result.stopped = true
      end()
    })
  child.on('exit', end)
  ctx.job.signal?.addEventListener('abort', end)
  try {
    const [code] = (await once(child, 'close')) as [number | null]
    ctx.job.throwIfCancelled()
    return { ...result, code, stdout: hide(result.stdout), stderr: hide(result.stderr) }
  } finally {
    kill()
    clearTimeout(deadline)
    clearTimeout(grace)
    ctx.job.signal?.removeEventListener('abort', end)
  }
}
