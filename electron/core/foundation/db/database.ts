import { toNamespacedPath } from 'node:path'
import Sqlite from 'better-sqlite3'
import { observers } from '#core/foundation/base/reads.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { corruption, isBusy, isCorruption, markForCheck } from './damage.ts'

type Parameter = string | number | bigint | Uint8Array | null | object
const BUSY_TIMEOUT_MS = 30_000
const SMALL_CACHE = 'cache_size = -2000'
export const RETRY_MS = 15

export const pause = (): unknown => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS)

/** Unlike Node, SQLite does not lift Windows' limit of 260 characters, in which the `-journal` beside a file must fit too. */
export const sqlitePath = (file: string): string => (file.length > 240 ? toNamespacedPath(file) : file)

/** SQLite does not wait when a change of journal mode meets another writer, as on a first start of several. */
function setPragma(connection: Sqlite.Database, pragma: string): unknown {
  for (const deadline = process.uptime() + BUSY_TIMEOUT_MS / 1000; ; pause()) {
    try {
      return connection.pragma(pragma)
    } catch (error) {
      // A log cannot be given up while another process has it open. A later start does that.
      if (isBusy(error) && pragma === 'journal_mode = DELETE') return undefined
      if (!isBusy(error) || process.uptime() > deadline) throw error
    }
  }
}

/** A SQLite connection that prepares each statement once, and remembers having met damage. */
export class Database {
  readonly #file: string
  readonly #pragmas: string[]
  readonly #onDamage: (() => unknown) | undefined
  readonly #statements = new Map<string, Sqlite.Statement<Parameter[]>>()
  #connection: Sqlite.Database
  #inode: number | undefined
  #metDamage = false

  /** With `null` for `pragmas`, opening reads nothing. */
  constructor(file: string, pragmas: string[] | null, onDamage?: () => unknown) {
    this.#file = file
    // The journal and the snapshots must reach the disk before the files they describe are changed.
    this.#pragmas = pragmas ? ['synchronous = FULL', ...pragmas] : []
    this.#onDamage = onDamage
    this.#connection = this.#connect()
  }

  #connect(): Sqlite.Database {
    const connection = new Sqlite(sqlitePath(this.#file), { timeout: BUSY_TIMEOUT_MS })
    this.#inode = targetAt(this.#file)?.ino
    try {
      for (const pragma of this.#pragmas) setPragma(connection, pragma)
    } catch (error) {
      // Windows cannot delete or move a damaged file while it is open.
      connection.close()
      throw this.#noted(error)
    }
    return connection
  }

  #noted(error: unknown): unknown {
    if (isCorruption(error)) {
      this.#metDamage = true
      this.#onDamage?.()
    }
    return error
  }

  #watching<Result>(query: () => Result): Result {
    try {
      return query()
    } catch (error) {
      throw this.#noted(error)
    }
  }

  get #isReplaced(): boolean {
    return targetAt(this.#file)?.ino !== this.#inode
  }

  /** It has met damage, even if the caller swallowed the error, or its file has been deleted or replaced. */
  get isInDoubt(): boolean {
    return this.#metDamage || this.#isReplaced
  }

  /** If `meanwhile` throws, it stays closed and in doubt. */
  reopen(meanwhile: () => void): void {
    this.#metDamage = true
    this.#connection.close()
    this.#statements.clear()
    meanwhile()
    this.#connection = this.#connect()
    this.#metDamage = false
  }

  /** Lifts SQLite's guard on `sqlite_master`, which only mending a file needs. */
  editSchema(work: () => void): void {
    this.#connection.unsafeMode(true).pragma('writable_schema = ON')
    work()
    this.#connection.pragma('writable_schema = RESET')
    this.#connection.unsafeMode(false)
  }

  #prepare(sql: string): Sqlite.Statement<Parameter[]> {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare<Parameter[]>(sql)))
    return statement
  }

  #observed(sql: string, parameters: Parameter[], single: boolean, rows: unknown[]): unknown[] {
    const observer = observers.getStore()
    if (!observer || !this.#prepare(sql).readonly) return rows
    return observer.rows({ file: this.#file, sql, parameters, single }, rows as object[])
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    const rows = this.#watching(() => this.#prepare(sql).all(...parameters))
    return this.#observed(sql, parameters, false, rows) as Row[]
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    const row = this.#watching(() => this.#prepare(sql).get(...parameters))
    return this.#observed(sql, parameters, true, row ? [row] : [])[0] as Row | undefined
  }

  /** For rows that are known to be what `sql` would give. The change feed takes them as read. */
  asResultOf<Row>(sql: string, parameters: Parameter[], rows: readonly Row[]): readonly Row[] {
    return this.#observed(sql, parameters, false, rows as Row[]) as Row[]
  }

  run(sql: string, ...parameters: Parameter[]): Sqlite.RunResult {
    return this.#watching(() => this.#prepare(sql).run(...parameters))
  }

  exec(sql: string): void {
    this.#watching(() => this.#connection.exec(sql))
  }

  /** A write transaction. Keep it short: it shuts out every other writer, the other app included. */
  write<Result>(work: () => Result): Result {
    // SQLite would go on writing to a file that has been set aside.
    if (this.#isReplaced) throw corruption(`${this.#file} was replaced`)
    return this.#watching(() => this.#connection.transaction(work).immediate())
  }

  /** Everything that `work` reads is as of one moment. Without a write-ahead log, writers wait for it. */
  read<Result>(work: () => Result): Result {
    return this.#watching(() => this.#connection.transaction(work).deferred())
  }

  /** Changes whenever this or any other connection writes. */
  version(): string {
    const own = this.get<{ changes: number }>('SELECT total_changes() AS changes')
    const others = this.get<{ data_version: number }>('PRAGMA data_version')
    return `${others?.data_version}:${own?.changes}`
  }

  /** For a process that lives long. One pass over a large table would fill the usual 16 MB. */
  keepCacheSmall(): void {
    this.#pragmas.push(SMALL_CACHE)
    // It reads the schema, and the next command mends a damaged one.
    if (!this.isInDoubt) this.#watching(() => this.#connection.pragma(SMALL_CACHE))
  }

  /** Empties SQLite's page cache, which the system's own cache makes cheap to fill again. */
  releaseMemory(): void {
    if (this.#connection.open) this.#connection.pragma('shrink_memory')
  }

  close(): void {
    this.#connection.close()
  }
}

export function readMeta(db: Database, key: string): string | undefined {
  return db.get<{ value: string }>('SELECT value FROM sm_meta WHERE key = ?', key)?.value
}

export function writeMeta(db: Database, key: string, value: string): void {
  db.run('INSERT OR REPLACE INTO sm_meta (key, value) VALUES (?, ?)', key, value)
}

export function deleteMeta(db: Database, key: string): void {
  db.run('DELETE FROM sm_meta WHERE key = ?', key)
}

/** Ours is in `sm_meta`, because `user_version` belongs to the other app. */
export function schemaVersion(db: Database): number {
  const exists = db.get("SELECT 1 FROM sqlite_master WHERE name = 'sm_meta'")
  return exists ? Number(readMeta(db, 'schema_version') ?? 0) : 0
}

/** For a hook, which must neither wait long nor create or migrate anything. */
export function openExistingDatabase(paths: Paths): Database | undefined {
  // Opening an empty file would delete its log.
  if (!targetAt(paths.database)?.size) return undefined
  return new Database(paths.database, ['busy_timeout = 1000', 'synchronous = NORMAL'], () =>
    markForCheck(paths),
  )
}
