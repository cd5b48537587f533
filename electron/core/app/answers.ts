// The change feed. It records what each of the window's queries read, and after a change says which are out of date.
import { commands, type CommandInput, type CommandName } from '#shared/commands/index.ts'
import type { ReadObserver, Statement } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { keepSkills } from '#core/foundation/db/kept-skills.ts'
import { RowCheck, RowReads } from '#core/foundation/db/row-reads.ts'
import { installStamps, tableStamps, type Stamps } from '#core/foundation/db/stamps.ts'
import { noteFileRead, observeDiskReads } from '#core/foundation/disk/observe-reads.ts'
import { countUses } from '#core/services/usage/counting.ts'
import type { CallOptions, Core } from './core.ts'
import { needsMending } from './storage/recovery.ts'

const MOST_ANSWERS = 200
/** Looking at more files than this would cost about as much as running the command again. */
const MOST_PATHS = 3000
/** How long an answer that depends on the time counts as current. */
const CLOCK_STEP_MS = 60_000

/** Everything that one answer was made from. */
class Sources implements ReadObserver {
  readonly #ctx: Context
  readonly #statements = new Map<string, RowReads>()
  readonly #paths = new Map<string, { look: () => string; seen: string }>()
  readonly #startedAt: number
  #stamps: Stamps | undefined
  #expiresAt = Infinity
  #isRecording = true

  constructor(ctx: Context) {
    this.#ctx = ctx
    this.#startedAt = ctx.now()
    // Before any row is read, so that a write in between counts as a change. The command itself mends damage.
    this.#stamps = unlessFailing(() => tableStamps(ctx.db))
  }

  rows(statement: Statement, rows: object[]): object[] {
    if (!this.#isRecording) return rows
    if (statement.file !== this.#ctx.paths.database) {
      for (const ending of ['', '-wal']) noteFileRead(statement.file + ending)
      return rows
    }
    const reads = this.#statements.get(statement.sql) ?? new RowReads(statement)
    this.#statements.set(statement.sql, reads)
    return reads.add(statement, rows)
  }

  disk(key: string, look: () => string): void {
    if (!this.#isRecording || this.#paths.has(key)) return
    if (this.#paths.size === MOST_PATHS) this.uncheckable()
    else this.#paths.set(key, { look, seen: look() })
  }

  clock(): void {
    this.#expiresAt = Math.min(this.#expiresAt, this.#startedAt + CLOCK_STEP_MS)
  }

  uncheckable(): void {
    this.#expiresAt = -Infinity
    this.#isRecording = false
    this.#statements.clear()
  }

  finish(): void {
    this.#isRecording = false
    for (const reads of this.#statements.values()) reads.finish()
  }

  haveFilesChanged(): boolean {
    return this.#paths.values().some(({ look, seen }) => look() !== seen)
  }

  haveChanged(check: RowCheck, stamps: Stamps | undefined): boolean {
    if (this.#ctx.now() >= this.#expiresAt || this.haveFilesChanged()) return true
    if (this.#statements.values().some((reads) => reads.haveChanged(check, this.#stamps, stamps))) return true
    this.#stamps = stamps
    return false
  }
}

function unlessFailing<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    console.error('The change feed failed, so the window asks for more than it needs:', error)
    return undefined
  }
}

/** Without stamps a list has no version, and is sent whole again. On a full disk there are none. */
export function prepareStamps({ context }: Core): void {
  keepSkills(context.db)
  unlessFailing(() => installStamps(context.db))
}

/** The answers that the window holds, by the id of the call that gave each. One that is not known is out of date. */
export class Answers {
  readonly #core: Core
  readonly #known = new Map<string, Sources>()

  constructor(core: Core) {
    this.#core = core
    observeDiskReads()
  }

  /** Runs a command, and gives its result as JSON. */
  async ask<Name extends CommandName>(
    id: string,
    name: Name,
    input: CommandInput<Name>,
    options?: CallOptions,
  ): Promise<string> {
    const reads = Object.hasOwn(commands, name) && commands[name].effect === 'read'
    const observer = reads ? new Sources(this.#core.context) : undefined
    // Writing it out reads the columns of any row that the result holds whole.
    const json = JSON.stringify(await this.#core.call(name, input, { ...options, observer }))
    if (!observer) return json
    observer.finish()
    this.#known.set(id, observer)
    for (const oldest of [...this.#known.keys()].slice(0, -MOST_ANSWERS)) this.#known.delete(oldest)
    return json
  }

  /** Which of these answers must be fetched again. Only the others are remembered from here on. */
  outdated(ids: string[]): string[] {
    const current = new Set(unlessFailing(() => this.#currentAmong(ids)))
    for (const id of this.#known.keys()) if (!current.has(id)) this.#known.delete(id)
    return ids.filter((id) => !current.has(id))
  }

  #currentAmong(ids: string[]): string[] {
    const { context } = this.#core
    // The first command that the window runs again mends the database.
    if (needsMending(context)) return []
    prepareStamps(this.#core)
    // Uses that wait to be counted would put every answer that reads any out of date.
    countUses(context)
    const stamps = tableStamps(context.db)
    const check = new RowCheck(context.db)
    return ids.filter((id) => this.#known.get(id)?.haveChanged(check, stamps) === false)
  }

  forget(): void {
    this.#known.clear()
  }

  /** For files that no watch covers, such as a tool's settings. */
  haveFilesChanged(): boolean {
    return this.#known.values().some((sources) => sources.haveFilesChanged())
  }
}
