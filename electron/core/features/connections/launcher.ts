import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { describe, message } from '#shared/messages.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { WindowsShells } from '#core/foundation/clients/common/wiring.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { outputOf } from '#core/foundation/processes/start.ts'
import { LAUNCHER_NAME, shellQuoted } from '#core/features/settings/launcher-name.ts'
import { launcherBatch } from './batch-files.ts'
import { ASK_SERVER } from './prompt-line.ts'
import { inAnyShell, windowsHookStart, windowsServerStart } from './windows-commands.ts'

/** The file that npm links as the `skills-manager` command. Another app has a command of that name too. */
export const ENTRY = 'skills-manager.cjs'
const CHOSEN_NODE = 'launcher_node'

/** What the tools' settings name. It stays put while upgrades move the programs, so Codex keeps trusting it. */
export const launcherPath = ({ paths }: Context): string =>
  join(paths.state, 'bin', LAUNCHER_NAME + (WINDOWS ? '.cmd' : ''))

/**
 * Settings are often shared with a container or another machine that has no library. There a hook does nothing, and
 * this stands in for the MCP server with no tools, because a server that exits is reported at every start. So is,
 * in Gemini CLI, one that offers nothing at all. Hence the prompt, which no model is told of.
 */
const IDLE_SERVER = String.raw`while read -r line; do case "$line" in *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"prompts":{}},"serverInfo":{"name":"absent","version":"0"}}';; *'"tools/list"'*) reply='"result":{"tools":[]}';; *'"prompts/list"'*) reply='"result":{"prompts":[{"name":"no-library","description":"Skills Manager has no library here"}]}';; *) reply='"error":{"code":-32601,"message":"No library here"}';; esac; echo "$line" | sed -n 's/.*"id": *\([^,}]*\).*/{"jsonrpc":"2.0","id":\1,'"$reply"'}/p'; done`

/** A path inside the home, as a shell word that still finds it after the home has moved. */
function inAnyHome({ home }: Paths, path: string): string[] {
  const real = realPath(home)
  return isInside(path, real) ? [`~/${shellQuoted(relative(real, path))}`] : []
}

const siteOf = (ctx: Context) => ({
  home: realPath(ctx.paths.home),
  launcher: launcherPath(ctx),
  env: ctx.env,
})

export function hookCommand(ctx: Context, tool: string, shells: WindowsShells): string {
  const launcher = launcherPath(ctx)
  if (WINDOWS) return `${windowsHookStart(siteOf(ctx), shells)} hook ${tool}`
  // Codex runs hooks in the user's own shell. PowerShell would misread a POSIX shell's way to quote an apostrophe.
  const whole = launcher.includes("'") ? inAnyShell(launcher) : shellQuoted(launcher)
  return [whole, ...inAnyHome(ctx.paths, launcher)]
    .map((word) => `test ! -x ${word} || exec ${word} hook ${tool}`)
    .join('; ')
}

export function serverCommand(ctx: Context, tool: string): { command: string; args: string[] } {
  const [launcher, args] = [launcherPath(ctx), ['mcp', '--tool', tool]]
  if (WINDOWS) {
    const start = windowsServerStart(siteOf(ctx))
    return { command: start.command, args: [...start.args, ...args] }
  }
  const attempts = ['"$0"', ...inAnyHome(ctx.paths, launcher)].map(
    (word) => `test -x ${word} && exec ${word} "$@"`,
  )
  return { command: '/bin/sh', args: ['-c', [...attempts, IDLE_SERVER].join('; '), launcher, ...args] }
}

/** Where macOS runs an app that has not been moved out of its disk image or download folder. */
const TEMPORARY_LOCATION = /\/AppTranslocation\/|^\/Volumes\/Skills Manager \d/

export function assertInstalled({ programs }: Context): void {
  if (TEMPORARY_LOCATION.test(programs)) throw new Refusal('error.notSettled')
}

/** A plain Node starts several times faster than Electron's, but must be recent. */
function fastestNode({ env }: Context): string {
  if (!process.versions.electron) return process.execPath
  const found = outputOf(['node', '-p', 'process.versions.napi >= 10 ? process.execPath : ""'], { env })
  return found?.trim() || process.execPath
}

/** Version managers keep each release in a folder such as `v22.14.0`. This pattern finds the path under any of them. */
const inAnyVersion = (path: string): string =>
  path
    .split(/(?<=\/)v?\d+\.\d+\.\d+[\w.-]*(?=\/)/)
    .map(shellQuoted)
    .join('*')

/** In a moved or copied home, this script still names the old library. Any command there repoints it, and the links. */
function handOverToOwnLibrary(paths: Paths, cli: string): string {
  const { root } = paths
  const [own] = inAnyHome(paths, root)
  if (!own) return ''
  return `own=${own}
if [ -x "$own/state/bin/${LAUNCHER_NAME}" ] && ! [ "$own" -ef "$SKILLS_MANAGER_HOME" ]; then
  SKILLS_MANAGER_HOME=$own
  grep -qF ${shellQuoted(`export SKILLS_MANAGER_HOME=${shellQuoted(root)} `)} "$own/state/bin/${LAUNCHER_NAME}" &&
    "$node" ${shellQuoted(cli)} preset list </dev/null >/dev/null 2>&1
fi
`
}

function launcherText({ paths, programs }: Context, node: string): string {
  const [hook, cli] = [join(programs, 'hook.cjs'), join(programs, 'cli.cjs')]
  const entry = join(programs, '..', '..', 'bin', ENTRY)
  const gone = describe(message('notice.programGone'))
  if (WINDOWS) return launcherBatch(paths, node, programs, gone)
  const elsewhere = (path: string): string => [inAnyVersion(path), ...inAnyHome(paths, path)].join(' ')
  return `#!/bin/sh
# Connected tools start Skills Manager through this. It is rewritten whenever Skills Manager moves.
export SKILLS_MANAGER_HOME=${shellQuoted(paths.root)} ELECTRON_RUN_AS_NODE=1
node=${shellQuoted(node)}
hook=${shellQuoted(hook)}
${handOverToOwnLibrary(paths, cli)}export NODE_COMPILE_CACHE="$SKILLS_MANAGER_HOME/state/cache"
if [ -x "$node" ] && [ -f "$hook" ]; then
  unset SKILLS_MANAGER_MENDED
  ${ASK_SERVER}
  [ "$1" = hook ] && exec "$node" "$hook" "$2"
  exec "$node" ${shellQuoted(cli)} "$@"
fi

# Node or Skills Manager has moved, in an upgrade or with the home. Any command of ours rewrites this script, which then starts again.
if [ -z "$SKILLS_MANAGER_MENDED" ]; then
  export SKILLS_MANAGER_MENDED=1
  for entry in ${shellQuoted(entry)} "$(readlink -f "$(command -v skills-manager)" 2>/dev/null)" ${elsewhere(entry)}; do
    case $entry in */${ENTRY}) [ -f "$entry" ] || continue ;; *) continue ;; esac
    for node in ${shellQuoted(node)} "$(command -v node)" ${elsewhere(node)}; do
      [ -x "$node" ] && "$node" "$entry" connections </dev/null >/dev/null 2>&1 && exec "$0" "$@"
    done
  done
fi

# The agent's work goes on, but the person is told at the start of each conversation.
[ "$1" = hook ] || { echo ${shellQuoted(gone)} >&2; exit 1; }
case $(cat) in *'"SessionStart"'*) echo ${shellQuoted(JSON.stringify({ systemMessage: gone }))} ;; esac
`
}

/** Points the launcher at the programs that are running now. */
export async function refreshLauncher(ctx: Context): Promise<void> {
  // An agent's server may outlive an upgrade, and would point it back at the programs that were replaced.
  if (ctx.via === 'mcp' || TEMPORARY_LOCATION.test(ctx.programs)) return
  const file = launcherPath(ctx)
  const current = existsSync(file) ? readFileSync(file, 'utf8') : ''
  // Looking for a Node starts a process, so under Electron the last one found is kept for as long as it exists.
  const last = process.versions.electron && readMeta(ctx.db, CHOSEN_NODE)
  if (last && existsSync(last) && current === launcherText(ctx, last)) return

  const node = fastestNode(ctx)
  if (current === launcherText(ctx, node)) return
  mkdirSync(dirname(file), { recursive: true })
  // Not `replaceFile`, because several processes may do this at once, outside the lock.
  const { default: writeFileAtomic } = await import('write-file-atomic')
  writeFileAtomic.sync(file, launcherText(ctx, node), { mode: 0o755 })
  writeMeta(ctx.db, CHOSEN_NODE, node)
}
