import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '../context.ts'
import type { Paths } from '../paths.ts'
import { readMeta, writeMeta } from '../storage/database.ts'

export const LAUNCHER_NAME = 'skills-manager-agent'
const CHOSEN_NODE = 'launcher_node'
const WINDOWS = process.platform === 'win32'

/** What the tools' settings name. It stays put while upgrades move the programs, so Codex keeps trusting it. */
export const launcherPath = ({ paths }: Context): string =>
  join(paths.state, 'bin', LAUNCHER_NAME + (WINDOWS ? '.cmd' : ''))

export function shellQuoted(word: string): string {
  if (WINDOWS) return /\s/.test(word) ? `"${word}"` : word.replaceAll('\\', '/')
  return /^[\w./@-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`
}

/** Windows reads a batch file in an old code page, which would garble a user name that is not ASCII. */
export const batchPath = ({ home }: Paths, path: string): string =>
  path.startsWith(home + sep)
    ? `%USERPROFILE%${path.slice(home.length).replaceAll('%', '%%')}`
    : path.replaceAll('%', '%%')

/** Where macOS runs an app that has not been moved out of its disk image or download folder. */
const PASSING_PLACE = /\/AppTranslocation\/|^\/Volumes\/Skills Manager \d/

export function assertSettled({ programs }: Context): void {
  if (PASSING_PLACE.test(programs)) throw new Refusal('error.notSettled')
}

/** A plain Node starts several times faster than Electron's, but must be recent. */
function fastestNode({ env }: Context): string {
  if (!process.versions.electron) return process.execPath
  const { stdout } = spawnSync('node', ['-p', 'process.versions.napi >= 10 ? process.execPath : ""'], {
    env,
    encoding: 'utf8',
  })
  return (stdout as string | null)?.trim() || process.execPath
}

function launcherText({ paths, programs }: Context, node: string): string {
  const [hook, cli] = [join(programs, 'hook.cjs'), join(programs, 'cli.cjs')]
  if (WINDOWS) {
    const quoted = (path: string): string => `"${batchPath(paths, path)}"`
    return [
      '@echo off',
      'setlocal',
      `set "SKILLS_MANAGER_HOME=${batchPath(paths, paths.root)}"`,
      'set ELECTRON_RUN_AS_NODE=1',
      `if "%1"=="hook" (if exist ${quoted(hook)} ${quoted(node)} ${quoted(hook)} %2) else (${quoted(node)} ${quoted(cli)} %*)`,
      'exit /b 0',
      '',
    ].join('\r\n')
  }
  return `#!/bin/sh
# Connected tools start Skills Manager through this. It is rewritten whenever Skills Manager moves.
export SKILLS_MANAGER_HOME=${shellQuoted(paths.root)} ELECTRON_RUN_AS_NODE=1
export NODE_COMPILE_CACHE=${shellQuoted(join(paths.state, 'cache'))}
node=${shellQuoted(node)}
hook=${shellQuoted(hook)}
[ "$1" = hook ] || exec "$node" ${shellQuoted(cli)} "$@"
# If Skills Manager has been uninstalled, the agent's work goes on.
[ -x "$node" ] && [ -f "$hook" ] || exit 0
exec "$node" "$hook" "$2"
`
}

/** Points the launcher at the programs that are running now. */
export function refreshLauncher(ctx: Context): void {
  // An agent's server may outlive an upgrade, and would point it back at the programs that were replaced.
  if (ctx.via === 'mcp' || PASSING_PLACE.test(ctx.programs)) return
  const file = launcherPath(ctx)
  const current = existsSync(file) ? readFileSync(file, 'utf8') : ''
  // Looking for a Node starts a process, so under Electron the last one found stays while it serves.
  const last = process.versions.electron && readMeta(ctx.db, CHOSEN_NODE)
  if (last && existsSync(last) && current === launcherText(ctx, last)) return

  const node = fastestNode(ctx)
  if (current === launcherText(ctx, node)) return
  mkdirSync(dirname(file), { recursive: true })
  // Not `replaceFile`, because several processes may do this at once, outside the lock.
  writeFileAtomic.sync(file, launcherText(ctx, node), { mode: 0o755 })
  writeMeta(ctx.db, CHOSEN_NODE, node)
}
