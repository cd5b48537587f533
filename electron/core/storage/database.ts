import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { causeOf, Refusal } from '#shared/errors.ts'
import type { Paths } from '../paths.ts'
import { migrations } from './migrations/index.ts'

type Parameter = string | number | bigint | Uint8Array | null | object
const BUSY_TIMEOUT_MS = 30_000

/** A SQLite connection that prepares each statement once. */
export class Database {
  readonly #connection: Sqlite.Database
  readonly #statements = new Map<string, Sqlite.Statement<Parameter[]>>()

  constructor(file: string, pragmas = ['journal_mode = WAL']) {
    this.#connection = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS })
    // The journal and the snapshots must reach the disk before the files they describe are changed.
    try {
      for (const pragma of ['synchronous = FULL', ...pragmas]) this.#connection.pragma(pragma)
    } catch (error) {
      // Windows cannot delete or move a damaged file while it is open.
      this.#connection.close()
      throw error
    }
  }

  #prepare(sql: string): Sqlite.Statement<Parameter[]> {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare<Parameter[]>(sql)))
    return statement
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[]
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#prepare(sql).get(...parameters) as Row | undefined
  }

  run(sql: string, ...parameters: Parameter[]): Sqlite.RunResult {
    return this.#prepare(sql).run(...parameters)
  }

  exec(sql: string): void {
    this.#connection.exec(sql)
  }

  /** A write transaction. Keep it short: it shuts out every other writer, the other app included. */
  write<Result>(work: () => Result): Result {
    return this.#connection.transaction(work).immediate()
  }

  /** Changes whenever this or any other connection writes. */
  version(): string {
    const own = this.get<{ changes: number }>('SELECT total_changes() AS changes')
    return `${String(this.#connection.pragma('data_version', { simple: true }))}:${own?.changes}`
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

/** Ours is in `sm_meta`, because `user_version` belongs to the other app. */
function schemaVersion(db: Database): number {
  const exists = db.get("SELECT 1 FROM sqlite_master WHERE name = 'sm_meta'")
  return exists ? Number(readMeta(db, 'schema_version') ?? 0) : 0
}

function migrate(db: Database, paths: Paths): void {
  const found = schemaVersion(db)
  if (found === migrations.length) return
  if (found > migrations.length) {
    throw new Refusal('error.newerSchema', { path: paths.database, found, known: migrations.length })
  }
  if (found > 0) {
    mkdirSync(paths.backups, { recursive: true })
    db.run('VACUUM INTO ?', join(paths.backups, `schema-${found}-${crypto.randomUUID()}.db`))
  }
  db.write(() => {
    db.exec('CREATE TABLE IF NOT EXISTS sm_meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID')
    // Read again: another process may have migrated while this one waited.
    for (const sql of migrations.slice(schemaVersion(db))) db.exec(sql)
    writeMeta(db, 'schema_version', String(migrations.length))
  })
}

export function openDatabase(paths: Paths): Database {
  try {
    mkdirSync(paths.root, { recursive: true })
    // Snapshots and backups hold copies of private files.
    mkdirSync(paths.state, { recursive: true, mode: 0o700 })
    const db = new Database(paths.database)
    migrate(db, paths)
    return db
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal('error.databaseUnreadable', { path: paths.database, cause: causeOf(error) })
  }
}

/** For a hook, which must neither wait long nor create or migrate anything. */
export function openExistingDatabase(paths: Paths): Database | undefined {
  if (!existsSync(paths.database)) return undefined
  const db = new Database(paths.database, ['busy_timeout = 1000', 'synchronous = NORMAL'])
  return schemaVersion(db) === migrations.length ? db : undefined
}
