import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type { Context } from '../context.ts'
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

/** A plain Node starts several times faster than Electron's, but must be recent, and cannot read a packaged app. */
function fastestNode({ env, programs }: Context): string {
  if (!process.versions.electron || programs.includes('.asar')) return process.execPath
  const { stdout } = spawnSync('node', ['-p', 'process.versions.napi >= 10 ? process.execPath : ""'], {
    env,
    encoding: 'utf8',
  })
  return (stdout as string | null)?.trim() || process.execPath
}

function launcherText({ paths, programs }: Context, node: string): string {
  const [hook, cli] = ['hook.cjs', 'cli.cjs'].map((name) => join(programs, name))
  if (WINDOWS) {
    return [
      '@echo off',
      'setlocal',
      `set "SKILLS_MANAGER_HOME=${paths.root}"`,
      'set ELECTRON_RUN_AS_NODE=1',
      `if "%1"=="hook" (if exist "${hook}" "${node}" "${hook}" %2) else ("${node}" "${cli}" %*)`,
      'exit /b 0',
      '',
    ].join('\r\n')
  }
  return `#!/bin/sh
# Connected tools start Skills Manager through this. It is rewritten whenever Skills Manager moves.
export SKILLS_MANAGER_HOME=${shellQuoted(paths.root)} ELECTRON_RUN_AS_NODE=1
export NODE_COMPILE_CACHE=${shellQuoted(join(paths.state, 'cache'))}
node=${shellQuoted(node)}
hook=${shellQuoted(hook ?? '')}
[ "$1" = hook ] || exec "$node" ${shellQuoted(cli ?? '')} "$@"
# If Skills Manager has been uninstalled, the agent's work goes on.
[ -x "$node" ] && [ -f "$hook" ] || exit 0
exec "$node" "$hook" "$2"
`
}

/** Points the launcher at the programs that are running now. */
export function refreshLauncher(ctx: Context): void {
  const file = launcherPath(ctx)
  const current = existsSync(file) ? readFileSync(file, 'utf8') : ''
  // Looking for a Node starts a process, so under Electron the last one found stays while it serves.
  const last = process.versions.electron && readMeta(ctx.db, CHOSEN_NODE)
  if (last && existsSync(last) && current === launcherText(ctx, last)) return

  const node = fastestNode(ctx)
  if (current === launcherText(ctx, node)) return
  mkdirSync(dirname(file), { recursive: true })
  writeFileAtomic.sync(file, launcherText(ctx, node), { mode: 0o755 })
  writeMeta(ctx.db, CHOSEN_NODE, node)
}
