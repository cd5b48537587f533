import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished, vi } from 'vitest'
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

/**
 * A busy machine can stop the installer for as long as an edit takes. The function that this returns makes a folder
 * that it has just written, and its link, look as on an idle one. Whatever changes later shows its real times.
 */
export function withoutPauses(): (folder: string, link: string) => void {
  const { lstatSync } = fs
  const written = new Map<string, number>()
  const keyOf = ({ ino, ctimeMs }: fs.Stats): string => `${ino} ${ctimeMs}`
  const spy = vi.spyOn(fs, 'lstatSync').mockImplementation((path, options) => {
    const stats = lstatSync(path, options) as fs.Stats
    const at = stats && written.get(keyOf(stats))
    return at ? Object.assign(stats, { birthtimeMs: at, mtimeMs: at, ctimeMs: at }) : stats
  })
  syncBuiltinESMExports()
  onTestFinished(() => {
    spy.mockRestore()
    syncBuiltinESMExports()
  })
  return (folder, link) => {
    const files = fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)))
    for (const path of [...files, link]) written.set(keyOf(lstatSync(path)), lstatSync(folder).birthtimeMs)
  }
}
