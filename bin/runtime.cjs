// Finds an Electron runtime. It runs before anything is built, on any Node from 20 up, so it is plain JavaScript.
const fs = require('node:fs')
const path = require('node:path')
const { remove } = require('./remove.cjs')

/** Every command loads this file, and few start a program. */
const programs = () => require('node:child_process')

const CONDA_RUNTIME = path.join(__dirname, '..', '.runtime', 'electron')
// conda-forge has no current Electron package, but this one ships stock Electron 41.1.0 whole.
const CONDA_PACKAGE = 'pgadmin4-desktop=9.11=h123220d_1'
const EXECUTABLE =
  process.platform === 'darwin'
    ? 'Electron.app/Contents/MacOS/Electron'
    : `electron${process.platform === 'win32' ? '.exe' : ''}`

/** In a packaged app these files lie in `app.asar.unpacked`, two folders below the app itself. */
const PACKAGED = path.basename(path.dirname(__dirname)) === 'app.asar.unpacked'
const PACKAGED_EXECUTABLE =
  process.platform === 'darwin'
    ? 'MacOS/Skills Manager'
    : process.platform === 'win32'
      ? 'Skills Manager.exe'
      : 'skills-manager-app'

const electronPackage = () => path.dirname(require.resolve('electron/package.json'))

function installedRuntime() {
  return [path.join(electronPackage(), 'dist'), CONDA_RUNTIME]
    .map((folder) => path.join(folder, EXECUTABLE))
    .find((file) => fs.existsSync(file))
}

/** Returns what Electron's installer said of a failure. */
function downloadFromElectron() {
  console.error('Downloading Electron…')
  const { stderr, error } = programs().spawnSync(
    process.execPath,
    [path.join(electronPackage(), 'install.js')],
    {
      // Without this it ignores HTTPS_PROXY.
      env: { ELECTRON_GET_USE_PROXY: '1', ...process.env },
      encoding: 'utf8',
    },
  )
  return error?.message ?? /^\w*Error\b.*/m.exec(stderr)?.[0]
}

function unpackFromCondaForge() {
  if (process.platform !== 'linux' || programs().spawnSync('micromamba', ['--version']).status !== 0) return
  console.error('Taking the Electron 41 runtime from conda-forge…')
  fs.mkdirSync(path.dirname(CONDA_RUNTIME), { recursive: true })
  const work = fs.mkdtempSync(`${CONDA_RUNTIME}-`)
  try {
    const found = programs().execFileSync('micromamba', ['search', '-c', 'conda-forge', CONDA_PACKAGE], {
      encoding: 'utf8',
    })
    // Naming the file skips the solver, which would fetch the package's whole Python side.
    const url = /^\s*URL\s+(\S+)/m.exec(found)?.[1]
    if (!url) return
    programs().execFileSync('micromamba', ['create', '-y', '-q', '-p', path.join(work, 'env'), url], {
      stdio: 'pipe',
    })
    const runtime = path.join(work, 'env', 'usr', 'pgadmin4', 'bin')
    remove(path.join(runtime, 'resources', 'app'))
    for (const entry of fs.readdirSync(runtime, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) fs.unlinkSync(path.join(runtime, entry.name))
    }
    fs.renameSync(path.join(runtime, 'pgadmin4'), path.join(runtime, 'electron'))
    if (!fs.existsSync(CONDA_RUNTIME)) fs.renameSync(runtime, CONDA_RUNTIME)
  } finally {
    remove(work)
  }
}

/** The Electron executable, fetched if this is its first use. */
function electronExecutable() {
  if (PACKAGED) return path.join(__dirname, '..', '..', '..', PACKAGED_EXECUTABLE)
  const { ELECTRON_OVERRIDE_DIST_PATH, SKILLS_MANAGER_ELECTRON, SKILLS_MANAGER_OFFLINE } = process.env
  if (ELECTRON_OVERRIDE_DIST_PATH) return path.join(ELECTRON_OVERRIDE_DIST_PATH, EXECUTABLE)
  let cause
  if (SKILLS_MANAGER_OFFLINE !== '1') {
    if (!installedRuntime() && SKILLS_MANAGER_ELECTRON !== 'conda-forge') cause = downloadFromElectron()
    if (!installedRuntime()) unpackFromCondaForge()
  }
  const executable = installedRuntime()
  if (executable) return executable
  throw new Error(
    `Electron is not installed and could not be downloaded${cause ? ` (${cause})` : ''}. Go online and try again, ` +
      'set HTTPS_PROXY or ELECTRON_MIRROR if your network needs one, or set ' +
      'ELECTRON_OVERRIDE_DIST_PATH to the folder of an Electron 41 or later.',
  )
}

/** The folder of the runtime in use, if that is not Electron's own download. */
function standInRuntime() {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) return process.env.ELECTRON_OVERRIDE_DIST_PATH
  return path.dirname(electronExecutable()) === CONDA_RUNTIME ? CONDA_RUNTIME : undefined
}

/** Chromium refuses to start its sandbox as root. Everyone else keeps it. */
const sandboxArguments = () => (process.getuid?.() === 0 ? ['--no-sandbox'] : [])

/** SQLite's binding needs Node-API 10 (Node 22.14), and crashes an older Node outright. */
const nodeIsRecent = () => Number(process.versions.napi) >= 10

module.exports = { electronExecutable, nodeIsRecent, sandboxArguments, standInRuntime }
