import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { secretHider } from '#core/foundation/secrets/held.ts'
import { afterSeconds, GRACE_MS, startGroup } from './group.ts'
import { signalGroup } from './process-tree.ts'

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
  const { child, pid } = await startGroup([command, ...args], { cwd, env: inherited, input }).catch(
    (error: unknown) => {
      throw errorCode(error) === 'ENOENT' ? new Refusal('error.noProgram', { command }) : error
    },
  )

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
  const deadline = afterSeconds(maxSeconds, timeOut)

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
