import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import type { Home } from '#support/home.ts'
import { sandboxArguments } from '../../bin/runtime.cjs'

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))
export const APP = here('../..')
export const EMPTY_WINDOW = here('empty-window.cjs')

const PAINT_WAIT_MS = 60_000
/** Long enough for the scan at the start and the first of the periodic ones. */
const WATCHED_MS = 20_000
const BETWEEN_READINGS_MS = 50

/** Starts Electron with no debugger attached, and resolves once the first row is on screen. */
export async function launch(program: string, home: Home, onStart?: (pid: number) => void) {
  const data = `--user-data-dir=${home.path('app-data')}`
  const started = Date.now()
  const child = spawn(
    process.env.SKILLS_MANAGER_TEST_ELECTRON,
    [...sandboxArguments(), data, '--require', here('probe.cjs'), program],
    { env: home.env, stdio: ['ignore', 'pipe', 'ignore'] },
  )
  onStart?.(child.pid)
  const exited = once(child, 'exit')
  const quit = async () => {
    child.kill()
    await exited
  }
  const patience = setTimeout(() => child.kill(), PAINT_WAIT_MS)
  for await (const line of createInterface(child.stdout)) {
    if (!line.startsWith('painted ')) continue
    clearTimeout(patience)
    const { at, names } = JSON.parse(line.slice('painted '.length))
    return { took: at - started, names: names as string[], quit }
  }
  throw new Error(`${program} painted no row.`)
}

/** A process or thread can end between being listed and being read. */
function readProc(path: string) {
  try {
    return fs.readFileSync(`/proc/${path}`, 'utf8')
  } catch {
    return ''
  }
}

/** Megabytes of a process and all its descendants, on Linux. */
function memoryOf(root: number) {
  const parents = fs
    .readdirSync('/proc')
    .map((pid) => [pid, /^PPid:\s+(\d+)/m.exec(readProc(`${pid}/status`))?.[1]])
  const family = new Set([String(root)])
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid)
  const text = [...family].map((pid) => readProc(`${pid}/smaps_rollup`)).join('')
  const sum = (field: string) =>
    [...text.matchAll(new RegExp(`^${field}: +(\\d+)`, 'gm'))].reduce((total, [, kb]) => total + kb / 1024, 0)
  return { resident: sum('Rss'), proportional: sum('Pss') }
}

/** The highest readings from the start of the process on, and one reading a second from the first paint on. */
export async function watchMemory(program: string, home: Home) {
  const [all, steady]: ReturnType<typeof memoryOf>[][] = [[], []]
  let timer: NodeJS.Timeout
  const { quit } = await launch(program, home, (pid) => {
    timer = setInterval(() => all.push(memoryOf(pid)), BETWEEN_READINGS_MS)
  })
  while (steady.length < WATCHED_MS / 1000) {
    await sleep(1000)
    steady.push(all.at(-1))
  }
  clearInterval(timer)
  await quit()
  const highest = (measure: string) => Math.max(...all.map((reading) => reading[measure]))
  return { steady, peak: [{ resident: highest('resident'), proportional: highest('proportional') }] }
}
