import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { Home } from './home.ts'

export const LAUNCHER = `.skills-manager/state/bin/skills-manager-agent${WINDOWS ? '.cmd' : ''}`

/** A command line, because only a shell starts the launcher on Windows. */
export const hookLine = (home: Home, tool: string) => `"${home.path(LAUNCHER)}" hook ${tool}`

/** Calls the hook as a connected client does: through the launcher, with the payload on standard input. */
export function callHook(home: Home, tool: string, payload: object | string, env = {}) {
  const input = typeof payload === 'string' ? payload : JSON.stringify({ cwd: home.root, ...payload })
  // The benchmarks time this, so no shell is started where none is needed.
  const [program, ...args] = WINDOWS ? [hookLine(home, tool)] : [home.path(LAUNCHER), 'hook', tool]
  const { status, stdout, stderr } = spawnSync(program, args, {
    shell: WINDOWS,
    input,
    env: { ...home.env, ...env },
    encoding: 'utf8',
  })
  return { code: status, reply: stdout ? JSON.parse(stdout) : undefined, err: stderr }
}

/** Where an MCP server that this process has started takes prompts. After each, it needs a moment. */
export function promptLine(home: Home) {
  const folder = home.path(`.skills-manager/state/prompts/${process.pid}-claude-code`)
  const isReady = () => existsSync(`${folder}/done`) && !existsSync(`${folder}/reply`)
  const ready = async () => {
    for (const deadline = Date.now() + 30_000; !isReady(); await setTimeout(10))
      if (Date.now() > deadline) throw new Error('The MCP server takes no prompts.')
  }
  return { folder, ready }
}

/** With `env`, `starts` counts the Node processes that have been started for a hook. */
export function watchHookStarts(home: Home) {
  home.write('starts', '')
  const probe = `if (process.argv[2] === 'claude-code') require('node:fs').appendFileSync(__dirname + '/starts', '.')`
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(home.write('starts.cjs', probe))}` }
  return { env, starts: () => home.read('starts').length }
}
