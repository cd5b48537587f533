import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'

/** Time for an agent to end the commands that it started in process groups of their own. */
export const GRACE_MS = 2000
const LONGEST_TIMER_MS = 2 ** 31 - 1
/** Its input never gets a line, and closes when we end, however that happens. */
const WATCHER = `read -r _; kill -s TERM -- "-$1" && sleep ${GRACE_MS / 1000} && kill -s KILL -- "-$1"`

/** We keep the program's limits, so it must not outlive us. On Windows, Node's job object sees to that. */
function endWithUs(child: ChildProcessWithoutNullStreams, pid: number): void {
  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'sh', String(pid)], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  // Out of processes, the program still has its limits for as long as we live.
  watcher.on('error', () => {})
  child.on('close', () => watcher.kill('SIGKILL'))
}

/** Starts a program with no shell, in a process group of its own, and gives it its input. Rejects if it cannot start. */
export async function startGroup(
  [program = '', ...args]: string[],
  { input, ...place }: { cwd: string; env: Environment; input: string | undefined },
): Promise<{ child: ChildProcessWithoutNullStreams; pid: number }> {
  const detached = !WINDOWS
  const child = spawn(program, args, { ...place, detached, windowsHide: true })
  const { pid } = child
  if (pid === undefined) throw (await once(child, 'error'))[0]
  if (detached) endWithUs(child, pid)
  child.stdin.on('error', () => {}).end(input)
  return { child, pid }
}

export const afterSeconds = (seconds: number, act: () => void): NodeJS.Timeout =>
  setTimeout(act, Math.min(seconds * 1000, LONGEST_TIMER_MS))
