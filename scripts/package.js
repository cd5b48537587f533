// Packages what is in out/ for this system. Arguments go to electron-builder.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { standInRuntime } from '../bin/runtime.cjs'

const builder = fileURLToPath(import.meta.resolve('electron-builder/cli.js'))
// Otherwise electron-builder downloads the Electron that package.json names.
const runtime = standInRuntime()
const electron = runtime
  ? [
      `-c.electronDist=${runtime}`,
      `-c.electronVersion=${readFileSync(join(runtime, 'version'), 'utf8').trim()}`,
    ]
  : []
const { status } = spawnSync(
  process.execPath,
  [builder, '--publish=never', ...electron, ...process.argv.slice(2)],
  {
    stdio: 'inherit',
    // The default is 9, the slowest.
    env: { ELECTRON_BUILDER_COMPRESSION_LEVEL: '5', ...process.env },
  },
)
process.exit(status ?? 1)
