// Every program that the core starts is started here.
import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import { noteUncheckableRead } from '#core/foundation/base/reads.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { findProgram } from './find-program.ts'

export interface Launch {
  cwd?: string
  env: Environment
  input?: string | Uint8Array | undefined
}

interface Options extends Launch {
  detached?: boolean
  signal?: AbortSignal | undefined
  timeout?: number
  windowsHide?: boolean
  /** Called before the program is given its input. */
  onStart?: (pid: number) => unknown
}

/** It brings Node's network code along, and most commands start nothing. */
const programs = () => process.getBuiltinModule('node:child_process')

const fileOf = (command: string, env: Environment): string | undefined =>
  /[/\\]/.test(command) ? command : findProgram(command, env)

/** Starts a program and gives it its input. No shell interprets the arguments. Rejects if it cannot start. */
export async function startProgram(
  [command = '', ...args]: string[],
  { input, onStart, ...options }: Options,
): Promise<{ child: ChildProcessWithoutNullStreams; pid: number }> {
  const file = fileOf(command, options.env)
  if (!file) throw Object.assign(new Error(`spawn ${command} ENOENT`), { code: 'ENOENT' })
  // Node refuses a batch file. cross-spawn starts one with its arguments escaped, and nothing else pays for loading it.
  const isBatch = /\.(?:cmd|bat)$/i.test(file)
  const { spawn } = programs()
  const start = isBatch ? ((await import('cross-spawn')).default as typeof spawn) : spawn
  // npm's batch files start `node` by name, which cmd would look for in the working folder first.
  const env = isBatch ? { ...options.env, NoDefaultCurrentDirectoryInExePath: '1' } : options.env
  noteUncheckableRead()
  const child = start(file, args, { windowsHide: true, ...options, env })
  const { pid } = child
  if (pid === undefined) throw (await once(child, 'error'))[0]
  onStart?.(pid)
  child.stdin.on('error', () => {}).end(input)
  return { child, pid }
}

/** Runs git or the like to its end. It stays in our process group, where it can ask for a password. */
export async function runTool(
  command: string[],
  options: Options,
): Promise<{ stdout: Buffer; stderr: string; code: number | null }> {
  options.signal?.throwIfAborted()
  // On Windows, a hidden program gets a console of its own, where nobody would see its question.
  const windowsHide = !(WINDOWS && process.stderr.isTTY)
  const { child } = await startProgram(command, { ...options, windowsHide })
  try {
    const [stdout, stderr, [code]] = await Promise.all([
      child.stdout.toArray(),
      child.stderr.toArray(),
      once(child, 'close') as Promise<[number | null]>,
    ])
    return { stdout: Buffer.concat(stdout), stderr: String(Buffer.concat(stderr)), code }
  } finally {
    // After a cancel, a helper that it started may still hold the pipes open.
    child.stdout.destroy()
    child.stderr.destroy()
  }
}

/** What a quick program prints, or `undefined` if it is absent or fails. Blocks until it ends. */
export function outputOf(
  [command = '', ...args]: string[],
  options: Omit<Launch, 'input'> = { env: process.env },
): string | undefined {
  const file = fileOf(command, options.env)
  if (!file) return undefined
  noteUncheckableRead()
  const { status, stdout } = programs().spawnSync(file, args, {
    ...options,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    maxBuffer: Infinity,
    windowsHide: true,
  })
  return status === 0 ? stdout : undefined
}

/** Starts a program that may outlive us. With `'pipe'`, its input closes when we end. */
export function startInBackground(
  [file = '', ...args]: string[],
  { stdin = 'ignore', ...place }: { cwd: string; env?: Environment; stdin?: 'pipe' | 'ignore' },
): ChildProcess {
  const child = programs().spawn(file, args, {
    ...place,
    detached: true,
    stdio: [stdin, 'ignore', 'ignore'],
    windowsHide: true,
  })
  child.on('error', () => {}).unref()
  return child
}
