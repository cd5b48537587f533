// Runs a script on a recent Node with a scratch home and a clean environment, so that no test, benchmark or
// screenshot can reach the real agent folders. `--display` starts Xvfb where there is no screen.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { electronExecutable, nodeIsRecent } from '../bin/runtime.cjs'
import { cleanEnvironment } from './clean-environment.js'

const wantsDisplay = process.argv[2] === '--display'
const script = process.argv.slice(wantsDisplay ? 3 : 2)
const electron = electronExecutable()
const home = realpathSync(mkdtempSync(join(tmpdir(), 'skills-manager-sandbox-')))

const env = {
  ...cleanEnvironment(process.env, home),
  CI: process.env.CI,
  NO_COLOR: process.stdout.isTTY ? undefined : '1',
  SKILLS_MANAGER_SANDBOX: home,
  SKILLS_MANAGER_TEST_ELECTRON: electron,
  ELECTRON_OVERRIDE_DIST_PATH: process.env.ELECTRON_OVERRIDE_DIST_PATH,
  ELECTRON_RUN_AS_NODE: nodeIsRecent() ? undefined : '1',
}

const node = nodeIsRecent() ? process.execPath : electron
const headless = process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY
const xvfb = ['--auto-servernum', '--server-args=-screen 0 1600x1000x24']
const { status, error } =
  wantsDisplay && headless
    ? spawnSync('xvfb-run', [...xvfb, node, ...script], { stdio: 'inherit', env })
    : spawnSync(node, script, { stdio: 'inherit', env })

rmSync(home, { recursive: true, force: true })
if (error) console.error(`${error.message}. Without a display, install Xvfb: apt-get install xvfb xauth`)
process.exit(status ?? 1)
