import fs from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect } from 'vitest'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { openCore, type Core } from '#core/index.ts'
import { NOW } from '#support/core.ts'
import { Home } from '#support/home.ts'

const PROGRAMS = fileURLToPath(new URL('../../../out/main', import.meta.url))
const TABLES = ['sm_skills', 'sm_iterations', 'sm_presets', 'sm_targets', 'sm_placements', 'sm_sources']
/** Repositories that stand for other machines, and the library, which is looked at apart. */
const NOT_THE_USERS = /^(?:hub|team\.git|colleague|\.skills-manager)(?:\/|$)/

export type State = Awaited<ReturnType<Stage['restart']>>

/** Leaves a mount point in place. */
function empty(folder: string) {
  for (const path of fs.readdirSync(folder).map((name) => join(folder, name))) {
    if (fs.lstatSync(path).dev === fs.statSync(folder).dev) remove(path)
    else empty(path)
  }
}

function copyInto(from: string, to: string) {
  empty(to)
  fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
}

/** Without the random ids and the inode numbers, which differ from run to run. */
function rowsOf({ db }: Context, from: string) {
  const steady = (key: string, value: unknown) => (key.endsWith('_stamp') ? undefined : value)
  const rows = db.all(`SELECT ${from}`).map((row) => JSON.stringify(row, steady))
  return rows.map((row) => row.replaceAll(/\b[\da-f]{16}\b/g, 'uid')).sort()
}

/** A home and its library, which can be saved, put back and compared. */
export class Stage {
  readonly home = new Home()
  readonly library: string
  readonly env: Record<string, string>
  readonly #roots: string[]

  /** `elsewhere` is a folder for the library outside the home. */
  constructor(elsewhere?: string) {
    this.library = elsewhere ?? this.home.path('.skills-manager')
    this.env = { ...this.home.env, USER: 'sam', SKILLS_MANAGER_HOME: this.library }
    this.#roots = elsewhere ? [this.home.root, elsewhere] : [this.home.root]
  }

  /** A path in the library's skills, as `home` takes it. */
  inLibrary(path: string) {
    return relative(this.home.root, join(this.library, 'skills', path))
  }

  async withCore<Result>(work: (core: Core) => Promise<Result>, env = {}) {
    const core = openCore({ env: { ...this.env, ...env }, via: 'cli', programs: PROGRAMS, now: () => NOW })
    try {
      return await work(core)
    } finally {
      core.close()
    }
  }

  act(name, input = {}, env = {}) {
    return this.withCore(({ call }) => call(name, { confirm: true, reason: 'Why', ...input }), env)
  }

  /** Returns what puts everything back as it is now. */
  save() {
    const copies = this.#roots.map((root) => {
      const copy = fs.mkdtempSync(join(homedir(), 'saved-'))
      copyInto(root, copy)
      return [copy, root] as const
    })
    return () => copies.forEach(([copy, root]) => copyInto(copy, root))
  }

  #contentOf(path: string) {
    const inHome = relative(this.home.root, path)
    if (!this.home.has(inHome)) return {}
    return fs.lstatSync(path).isDirectory() ? this.home.tree(inHome) : { '.': this.home.read(inHome) }
  }

  /** Starts as any command does, and returns all that a user has by then. */
  restart() {
    return this.withCore(async ({ call, context }) => {
      await call('app.scan', { quick: true })
      const { db, paths } = context
      expect(db.all("SELECT id FROM sm_operations WHERE state = 'pending'")).toEqual([])
      expect([(await call('app.overview', {})).recovery ?? null, fs.existsSync(paths.staging)]).toEqual([
        null,
        false,
      ])
      return {
        home: Object.fromEntries(
          Object.entries(this.home.tree()).filter(([path]) => !NOT_THE_USERS.test(path)),
        ),
        library: this.#contentOf(paths.skills),
        rows: TABLES.map((table) => rowsOf(context, `* FROM ${table}`)),
        log: rowsOf(context, "summary, state FROM sm_operations WHERE state != 'reversed'"),
        trash: db
          .all<{ location: string }>('SELECT location FROM sm_trash')
          .map(({ location }) => this.#contentOf(join(paths.trash, location))),
      }
    })
  }

  /** The files of `before` that are now nowhere: not in place, nor in the trash, nor in the history. */
  lostSince(before: State) {
    return this.withCore(async ({ context: { paths, snapshots } }) => {
      const places = [this.home.root, paths.skills, paths.trash]
      const kept = new Set(places.flatMap((place) => Object.values(this.#contentOf(place))))
      return Object.entries({ ...before.home, ...before.library }).flatMap(([path, entry]) => {
        const bytes = /^\d+ ([^]*)/.exec(entry)?.[1]
        const isKept =
          bytes === undefined || kept.has(entry) || snapshots.has(hashOf(Buffer.from(bytes, 'latin1')))
        return isKept ? [] : path
      })
    })
  }
}

/** The trash may have gained a copy of a folder that was taken back. */
export function expectState({ trash, ...found }: State, { trash: wanted, ...rest }: State, when: string) {
  expect(found, when).toEqual(rest)
  expect(trash, when).toEqual(expect.arrayContaining(wanted))
  expect(trash, when).not.toContainEqual({})
}
