import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { cliEnvironment } from './cli.ts'
import type { Home } from './home.ts'

const PROGRAM = fileURLToPath(new URL('../node_modules/skills/bin/cli.mjs', import.meta.url))

/** Runs the real `skills` command in a folder of a test's home, with its telemetry off. */
export const skillsCli = (home: Home, folder: string, ...args: string[]) =>
  execFileSync(process.execPath, [PROGRAM, ...args, '--yes'], {
    cwd: home.path(folder),
    env: cliEnvironment(home, { DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' }),
    stdio: ['ignore', 'pipe', 'pipe'],
  })
