import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { remove } from '#core/foundation/disk/remove.ts'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { corpusOf } from './corpus.ts'
import { time } from './measure.ts'

/** Both programs make one link a skill in each of these. For Cursor and Codex the baseline would make none. */
const FOLDERS = { 'claude-code': '.claude', 'qwen-code': '.qwen', roo: '.roo' }
export const TOOLS = Object.keys(FOLDERS)

/** A fresh home with three tools, in which whole commands are timed. */
export class Workplace {
  readonly home = new Home()
  readonly toolFolders = Object.values(FOLDERS).map((folder) => `${this.home.mkdir(folder)}/skills`)

  /** Milliseconds for a new Node process. One that reaches `limit` is stopped. */
  node(args: string[], limit?: number) {
    const env = cliEnvironment(this.home, { DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' })
    // Into a file, because the baseline exits before a pipe has taken all of its output.
    const output = fs.openSync(this.home.path('output'), 'w')
    const took = time(() => {
      const { status, stderr, error } = spawnSync(process.execPath, args, {
        cwd: this.home.root,
        env,
        stdio: ['ignore', output, 'pipe'],
        timeout: limit,
        killSignal: 'SIGKILL',
      })
      assert.ok(status === 0 || error?.code === 'ETIMEDOUT', `${args.join(' ')}: ${String(stderr)}`)
    })
    fs.closeSync(output)
    return took
  }

  ours(...args: string[]) {
    return this.node([BIN, ...args])
  }

  json(...args: string[]) {
    this.ours(...args, '--json')
    return JSON.parse(this.home.read('output'))
  }

  get printedLines() {
    return this.home.read('output').split('\n').length
  }

  hasLinks(count: number) {
    return this.toolFolders.every(
      (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder).length : 0) === count,
    )
  }

  /** Held skills are added but not linked. */
  assertLinked(count: number) {
    const held = this.json('list').filter((skill) => skill.held).length
    assert.ok(held < count / 50 && this.hasLinks(count - held))
  }

  remove() {
    remove(this.home.root)
  }
}

/** Otherwise the next flush of a journal would also wait for what the benchmark itself has written. */
export function settleDisk() {
  if (process.platform !== 'win32') execFileSync('sync')
}

const libraries = new Map<number, { place: Workplace; addTook: number }>()

export function newLibrary(count: number) {
  const [place, source] = [new Workplace(), corpusOf(count)]
  settleDisk()
  return { place, addTook: place.ours('add', source, '--yes') }
}

/** A library of `count` skills, which the benchmarks share. */
export function libraryOf(count: number) {
  if (!libraries.has(count)) libraries.set(count, newLibrary(count))
  return libraries.get(count)
}
