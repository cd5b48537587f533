import { spawn, spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import type { Home } from './home.ts'

export const BIN = fileURLToPath(new URL('../bin/skills-manager.cjs', import.meta.url))

/** The tests may themselves be running on Electron's Node. */
export const cliEnvironment = (home: Home, env = {}) => ({ ...home.env, ELECTRON_RUN_AS_NODE: '1', ...env })

/** The built command line, in a home of the test's own and with no terminal. */
export function cliFor(home: Home, env = {}, wrapper: string[] = []) {
  const [program, ...leading] = [...wrapper, process.execPath, BIN]
  const options = { cwd: home.root, env: cliEnvironment(home, env) }
  const run = (...args: string[]) => {
    const done = spawnSync(program, [...leading, ...args], { ...options, encoding: 'utf8', maxBuffer: 1e9 })
    return { code: done.status, out: done.stdout, err: done.stderr }
  }
  const ok = (...args: string[]) => {
    const { code, out, err } = run(...args)
    if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}: ${err}`)
    return out
  }
  const json = (...args: string[]) => JSON.parse(ok(...args, '--json'))
  const start = (...args: string[]) => spawn(program, [...leading, ...args], options)
  return { run, ok, json, start }
}
