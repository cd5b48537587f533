// Every program that the core starts is started here, with no shell.
import { spawn, spawnSync, type ChildProcess, type SpawnOptionsWithoutStdio } from 'node:child_process'
import { once } from 'node:events'
import { buffer, text } from 'node:stream/consumers'

type Options = Pick<SpawnOptionsWithoutStdio, 'cwd' | 'env' | 'signal' | 'timeout'>

/** What a quick program prints, or `undefined` if it is absent or fails. Blocks until it ends. */
export function outputOf(command: string, args: string[], options: Options = {}): string | undefined {
  const { status, stdout } = spawnSync(command, args, {
    ...options,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    maxBuffer: Infinity,
    windowsHide: true,
  })
  return status === 0 ? stdout : undefined
}

/** Runs a trusted tool in our own process group, where it can ask for a password. Rejects if it cannot start. */
export async function runTool(
  command: string,
  args: string[],
  { input, ...options }: Options & { input?: string | Uint8Array | undefined },
): Promise<{ stdout: Buffer; stderr: string; code: number | null }> {
  const child = spawn(command, args, { ...options, windowsHide: true })
  child.stdin.on('error', () => {}).end(input)
  const closed = once(child, 'close') as Promise<[number | null]>
  try {
    const [stdout, stderr, [code]] = await Promise.all([buffer(child.stdout), text(child.stderr), closed])
    return { stdout, stderr, code }
  } finally {
    // After a cancel, a helper that it started may still hold the pipes open.
    child.stdout.destroy()
    child.stderr.destroy()
  }
}

/** Starts a program that may outlive us. */
export function startInBackground(command: string, args: string[], cwd: string): ChildProcess {
  const child = spawn(command, args, { cwd, detached: true, stdio: 'ignore', windowsHide: true })
  child.on('error', () => {}).unref()
  return child
}
