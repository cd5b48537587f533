import { once, type EventEmitter } from 'node:events'
import { LINUX } from '#core/foundation/base/platform.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { afterSeconds, startGroup } from './group.ts'
import { ProcessTree } from './process-tree.ts'

/** On macOS, each look starts `ps`. */
const MEMORY_LOOK_MS = LINUX ? 25 : 250
/** Time to read what is left in pipes that a process we cannot find still holds open. */
const DRAIN_MS = 1000

interface LimitedProgram {
  command: string[]
  cwd: string
  env: Environment
  input: string
  limits: { seconds: number; memoryMb: number; outputBytes: number }
  signal: AbortSignal | undefined
}

export interface LimitedResult {
  stdout: string
  stderr: string
  /** `null` if a signal ended it. */
  code: number | null
  exceeded: 'timeout' | 'memory' | 'output-size' | null
  peakMemoryMb: number | null
}

const ENDINGS = ['exit', 'SIGINT', 'SIGTERM', 'SIGHUP']
/** Of the whole process, as its signals are. A program in a group of its own would outlive us, and its limits. */
const stops = new Set<() => void>()

function stopAll(ending: number | NodeJS.Signals): void {
  // A front end that listens too cancels its own calls.
  if (typeof ending === 'string' && process.listenerCount(ending) > 1) return
  for (const stop of stops) stop()
  for (const each of ENDINGS) process.off(each, stopAll)
  if (typeof ending === 'string') process.kill(process.pid, ending)
}

/**
 * Unlike `runProgram`, this allows no grace: a limit or `signal` ends the whole process tree at once, and so does the
 * program's own end. Rejects if the program cannot start.
 */
export async function runLimited({
  command,
  cwd,
  env,
  input,
  limits,
  signal,
}: LimitedProgram): Promise<LimitedResult> {
  const tree = new ProcessTree()
  const { child, pid } = await startGroup(command, { cwd, env: { ...env, ...tree.env }, input })

  let exceeded: LimitedResult['exceeded'] = null
  let peak = 0
  let draining: NodeJS.Timeout | undefined
  const end = (limit: LimitedResult['exceeded']): void => {
    if (draining) return
    exceeded = limit
    tree.kill(pid)
    draining = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), DRAIN_MS)
  }
  const stop = (): void => end(null)
  const deadline = afterSeconds(limits.seconds, () => end('timeout'))
  const watch = setInterval(() => {
    peak = Math.max(peak, tree.memoryMb(pid))
    if (peak > limits.memoryMb) end('memory')
  }, MEMORY_LOOK_MS)

  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((pipe) => {
    const chunks: Buffer[] = []
    let size = 0
    pipe.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= limits.outputBytes) return void chunks.push(chunk)
      end('output-size')
      // The program may have ended before its output was read.
      exceeded ??= 'output-size'
    })
    return chunks
  })
  child.on('exit', stop)
  signal?.addEventListener('abort', stop)
  // In front, so that a listener added with `once` is still counted.
  if (stops.size === 0)
    for (const ending of ENDINGS) (process as EventEmitter).prependListener(ending, stopAll)
  stops.add(stop)
  try {
    const [code] = (await once(child, 'close')) as [number | null]
    // PowerShell puts a byte order mark in front, which the decoder drops.
    const text = (chunks: Buffer[]): string => new TextDecoder().decode(Buffer.concat(chunks))
    return {
      stdout: text(stdout),
      stderr: text(stderr),
      code,
      exceeded,
      peakMemoryMb: Math.ceil(peak) || null,
    }
  } finally {
    for (const timer of [deadline, watch, draining]) clearTimeout(timer)
    signal?.removeEventListener('abort', stop)
    stops.delete(stop)
    if (stops.size === 0) for (const ending of ENDINGS) process.off(ending, stopAll)
  }
}
