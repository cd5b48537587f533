import { accessSync, constants, existsSync, mkdirSync } from 'node:fs'
import { causeOf, Refusal, toFailure } from '#shared/errors.ts'
import {
  corruption,
  isBusy,
  isCorruption,
  isMarkedForCheck,
  markForCheck,
} from '#core/foundation/db/damage.ts'
import { Database, schemaVersion } from '#core/foundation/db/database.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { migrations } from '#core/foundation/db/migrations/index.ts'
import { assertKnownSchema, migrate } from '#core/foundation/db/schema.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { journalModeFor } from '#core/foundation/db/journal-mode.ts'
import { listTrail } from '#core/kernel/journal/trail.ts'
import { backUp, lastFinished } from './backups.ts'
import { hasBadLog, isEmptyFile, restoreIfDamaged } from './restore.ts'

/** These files exist only once our tables do. Without them, a missing or damaged database needs no restoring. */
const wasUsed = (paths: Paths): boolean =>
  [paths.lock, paths.snapshots, paths.databaseBackups].some((path) => existsSync(path))

function underLock(paths: Paths, work: () => void): void {
  const lock = new Lock(paths.lock)
  try {
    lock.holdBlocking(work)
  } finally {
    lock.close()
  }
}

function openCurrent(paths: Paths, now: number, used: boolean): Database {
  // Read first, because another process may finish an operation in between.
  const recorded = listTrail(paths).at(-1) ?? 0
  const db = new Database(
    paths.database,
    // On disk, the journal by which SQLite can take back one statement costs a large operation ten writes a row.
    [journalModeFor(paths.database), 'temp_store = MEMORY'],
    () => wasUsed(paths) && markForCheck(paths),
  )
  try {
    const found = schemaVersion(db)
    assertKnownSchema(found, paths)
    if (used && (found === 0 || lastFinished(db) < recorded)) throw corruption('it has lost operations')
    if (found === 0) db.write(() => migrate(db))
    else if (found < migrations.length) {
      underLock(paths, () => {
        if (schemaVersion(db) === found) backUp(db, paths, now)
        db.write(() => migrate(db))
      })
    }
    return db
  } catch (error) {
    db.close()
    throw error
  }
}

function openSound(paths: Paths, now: number): Database {
  const used = wasUsed(paths)
  const isInDoubt = used && (isMarkedForCheck(paths) || isEmptyFile(paths.database) || hasBadLog(paths))
  try {
    if (!isInDoubt) return openCurrent(paths, now, used)
  } catch (error) {
    if (!used || !isCorruption(error)) throw error
  }
  underLock(paths, () => restoreIfDamaged(paths, now))
  return openCurrent(paths, now, used)
}

/** Creates, migrates or restores it as needed. */
export function openDatabase(paths: Paths, now: number): Database {
  try {
    mkdirSync(paths.root, { recursive: true })
    // Snapshots and backups hold copies of private files.
    mkdirSync(paths.state, { recursive: true, mode: 0o700 })
    return openSound(paths, now)
  } catch (error) {
    if (error instanceof Refusal || toFailure(error).said.code === 'error.diskFull' || isBusy(error))
      throw error
    // SQLite only says that it cannot open the file, and moving a sound database away would be bad advice.
    if (existsSync(paths.root)) accessSync(paths.root, constants.W_OK)
    throw new Refusal('error.databaseUnreadable', { path: paths.database, cause: causeOf(error) })
  }
}
