import { closeSync, existsSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { clearMark, isCorruption, markForCheck } from '#core/foundation/db/damage.ts'
import { Database, schemaVersion, sqlitePath } from '#core/foundation/db/database.ts'
import { assertKnownSchema, foreignTables, migrate } from '#core/foundation/db/schema.ts'
import { setAside } from '#core/foundation/db/set-aside.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { journalModeFor } from '#core/foundation/db/journal-mode.ts'
import { listTrail, replayTrail, restoreSettings } from '#core/kernel/journal/trail.ts'
import { lastFinished, listBackups, type Backup } from './backups.ts'
import { noteRecovery } from './recovery-note.ts'

const WAL_MAGIC = 0x377f0682
const WAL_HEADER_BYTES = 32
/** What the app that shares our database keeps beside it. */
const OTHER_APPS_FILES = ['.secret.key', '.skills-manager.lock', 'scenarios']

export const isEmptyFile = (file: string): boolean => !targetAt(file)?.size

/** True if the write-ahead log has a damaged header. SQLite would treat it as empty, and overwrite it. */
export function hasBadLog({ database }: Paths): boolean {
  const header = Buffer.alloc(WAL_HEADER_BYTES)
  let descriptor
  try {
    descriptor = openSync(`${database}-wal`, 'r')
  } catch {
    // It comes and goes with the other connections.
    return false
  }
  const size = readSync(descriptor, header)
  closeSync(descriptor)
  return size === WAL_HEADER_BYTES && (header.readUInt32BE() & ~1) !== WAL_MAGIC
}

function closingAfter<Result>(db: Database, work: (db: Database) => Result): Result {
  try {
    return work(db)
  } finally {
    db.close()
  }
}

/** `undefined` if the file is too damaged to be read. */
function readIfAble<Result>(file: string, read: (db: Database) => Result): Result | undefined {
  try {
    return closingAfter(new Database(file, []), read)
  } catch (error) {
    if (isCorruption(error)) return undefined
    throw error
  }
}

const passesCheck = (db: Database, table?: string): boolean =>
  db.get<{ integrity_check: string }>(
    `PRAGMA integrity_check(${table ? `'${table.replaceAll("'", "''")}'` : 1})`,
  )?.integrity_check === 'ok'

export const isSound = (file: string): boolean => !isEmptyFile(file) && readIfAble(file, passesCheck) === true

const areSound = (file: string, tables: string[]): boolean =>
  readIfAble(file, (db) => tables.every((table) => passesCheck(db, table))) === true

const ownTables = (db: Database, schema = 'main'): string[] =>
  db
    .all<{ name: string }>(
      `SELECT name FROM ${schema}.sqlite_master WHERE type = 'table' AND name GLOB 'sm_*'`,
    )
    .map(({ name }) => name)

function copyOwnTables(db: Database): void {
  // The app installs the change feed's triggers again.
  const definitions = db.all<{ type: string; sql: string }>(
    `SELECT type, sql FROM backup.sqlite_master
     WHERE tbl_name GLOB 'sm_*' AND name NOT GLOB 'sm_stamps_*' AND sql IS NOT NULL`,
  )
  for (const { type, sql } of definitions) if (type === 'table') db.exec(sql)
  for (const table of ownTables(db, 'backup')) {
    const columns = db.all<{ name: string }>("SELECT name FROM pragma_table_info(?, 'backup')", table)
    const list = columns.map(({ name }) => `"${name}"`).join()
    db.exec(`INSERT INTO main.${table} (${list}) SELECT ${list} FROM backup.${table}`)
  }
  // Last, so that no trigger fires during the copy.
  for (const { type, sql } of definitions) if (type !== 'table') db.exec(sql)
}

/** Brings restored tables up to date with the operations since. Call it inside a write transaction. */
function bringForward(db: Database, paths: Paths, now: number): ReturnType<typeof replayTrail> {
  migrate(db)
  // Reversing what was pending then would take back work that has been done since.
  db.exec(`DELETE FROM sm_journal WHERE operation IN (SELECT id FROM sm_operations WHERE state = 'pending');
           DELETE FROM sm_operations WHERE state = 'pending'`)
  const outcome = replayTrail(db, paths, lastFinished(db), now)
  restoreSettings(db, paths)
  db.exec('UPDATE sm_operations SET undoable = 0')
  return outcome
}

function refill(paths: Paths, now: number, from: Backup | 'itself' | undefined, keptIn?: string): void {
  closingAfter(new Database(paths.database, [journalModeFor(paths.database)]), (db) => {
    if (typeof from === 'object') db.run('ATTACH ? AS backup', sqlitePath(from.path))
    db.write(() => {
      if (typeof from === 'object') copyOwnTables(db)
      const { replayed, lost } = bringForward(db, paths, now)
      const said: Message[] = [
        from === 'itself'
          ? message('recovery.behind')
          : from
            ? message('recovery.restored', { time: new Date(from.at).toLocaleString('sv').slice(0, 16) })
            : message(replayed[0] === 1 ? 'recovery.rebuilt' : 'recovery.rebuiltBare'),
      ]
      if (replayed.length > 0) said.push(message('recovery.replayed', { count: replayed.length }))
      if (lost > 0) said.push(message('recovery.operationsLost', { count: lost }))
      said.push(message('recovery.noUndo'))
      if (keptIn) said.push(message('recovery.keptIn', { path: keptIn }))
      noteRecovery(db, now, said)
    })
  })
}

/**
 * Takes our tables out of a file that the other app may have open. `DROP` would walk their damaged pages, so they
 * are struck from the schema instead, and `VACUUM` writes the file again from what is left.
 */
function removeOwnTables(file: string): void {
  closingAfter(new Database(file, []), (db) => {
    db.editSchema(() =>
      db.write(() => {
        const version = db.get<{ schema_version: number }>('PRAGMA schema_version')?.schema_version ?? 0
        db.exec(
          `DELETE FROM sqlite_master WHERE tbl_name GLOB 'sm_*'; PRAGMA schema_version = ${version + 1}`,
        )
      }),
    )
    db.exec('VACUUM')
  })
}

const isShared = (paths: Paths, backup: Backup | undefined): boolean =>
  OTHER_APPS_FILES.some((name) => existsSync(join(paths.root, name))) ||
  Boolean(backup && readIfAble(backup.path, foreignTables)?.length)

function mend(paths: Paths, now: number): void {
  const file = paths.database
  const newestSound = (): Backup | undefined => {
    for (const backup of listBackups(paths)) {
      assertKnownSchema(readIfAble(backup.path, schemaVersion) ?? 0, paths)
      if (isSound(backup.path)) return backup
      setAside(paths, backup.path, now, 'move')
    }
    return undefined
  }
  if (isEmptyFile(file)) return refill(paths, now, newestSound(), setAside(paths, file, now, 'move'))

  // Before any connection, because closing the last one deletes the log.
  const copy = hasBadLog(paths) ? setAside(paths, file, now, 'copy') : undefined
  const version = readIfAble(file, schemaVersion)
  assertKnownSchema(version ?? 0, paths)
  if (isSound(file)) {
    if (!version) return refill(paths, now, newestSound(), copy)
    const isBehind = (listTrail(paths).at(-1) ?? 0) > (readIfAble(file, lastFinished) ?? 0)
    return isBehind || copy ? refill(paths, now, 'itself', copy) : undefined
  }

  const backup = newestSound()
  const theirs = readIfAble(file, foreignTables)
  if (theirs ? theirs.length === 0 : !isShared(paths, backup))
    return refill(paths, now, backup, setAside(paths, file, now, 'move'))
  if (!theirs || !areSound(file, theirs)) {
    // If only the other app's tables are damaged, we leave that to it.
    if (version && areSound(file, readIfAble(file, ownTables) ?? [])) return
    throw new Refusal('error.sharedDatabaseDamaged', { path: file, backups: paths.databaseBackups })
  }
  const keptIn = copy ?? setAside(paths, file, now, 'copy')
  removeOwnTables(file)
  refill(paths, now, backup, keptIn)
}

/** Call under the lock, with no connection open. It checks for itself, so a second caller finds nothing to do. */
export function restoreIfDamaged(paths: Paths, now: number): void {
  // It keeps other processes from opening the file meanwhile, and brings the next start back here after a crash.
  markForCheck(paths)
  mend(paths, now)
  clearMark(paths)
}
