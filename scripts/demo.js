// Opens the app on a throwaway home that holds sample skills and generated history.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { electronExecutable, sandboxArguments } from '../bin/runtime.cjs'
import { cleanEnvironment } from './clean-environment.js'
import { remove } from '../bin/remove.cjs'

const root = fileURLToPath(new URL('..', import.meta.url))
const electron = electronExecutable()
const home = realpathSync(mkdtempSync(join(tmpdir(), 'skills-manager-demo-')))
const env = { ...cleanEnvironment(process.env, home), LANG: process.env.LANG, SKILLS_MANAGER_DEMO: '1' }

// Ctrl+C ends the app. This process stays to remove the home.
process.on('SIGINT', () => {})

/** @param {string} script */
const fill = (script) =>
  spawnSync(electron, [join(root, 'scripts', 'demo', script)], {
    stdio: 'inherit',
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
  })
const seeded = fill('seed.ts')
const seeding = seeded.status === 0 ? fill('clutter.ts') : seeded
const { status, error } =
  seeding.status === 0
    ? spawnSync(electron, [...sandboxArguments(), `--user-data-dir=${join(home, 'app-data')}`, root], {
        stdio: 'inherit',
        env,
      })
    : seeding

remove(home)
if (error) console.error(error.message)
process.exit(status ?? 1)
