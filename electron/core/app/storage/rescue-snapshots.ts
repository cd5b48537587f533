import { basename, join } from 'node:path'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isCorruption } from '#core/foundation/db/damage.ts'
import { Database } from '#core/foundation/db/database.ts'
import { setAside } from '#core/foundation/db/set-aside.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { noteRecovery } from './recovery-note.ts'
import { isEmptyFile, isSound } from './restore.ts'

const MOST_UNREADABLE_IN_A_ROW = 20_000

/**
 * Reads row by row, because one query would stop at the first damaged page and lose every later version. A blob is kept
 * only if it matches its hash.
 */
function salvage({ snapshots }: Context, damaged: Database, table: 'blobs' | 'wholes'): void {
  const column = table === 'blobs' ? 'bytes' : 'pieces'
  const next = `SELECT rowid, hash, ${column} AS bytes FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 1`
  for (let last = 0, unreadable = 0; unreadable < MOST_UNREADABLE_IN_A_ROW;) {
    let row
    try {
      row = damaged.get<{ rowid: number; hash: unknown; bytes: unknown }>(next, last)
    } catch {
      last++
      unreadable++
      continue
    }
    if (!row) break
    const bytes = Buffer.isBuffer(row.bytes) && (table === 'blobs' ? row.bytes : snapshots.join(row.bytes))
    if (bytes && hashOf(bytes) === row.hash) snapshots.put(bytes)
    last = Math.max(last + 1, row.rowid)
    unreadable = 0
  }
  snapshots.save()
}

export const areSnapshotsGone = ({ db, paths }: Context): boolean =>
  isEmptyFile(paths.snapshots) && db.get('SELECT 1 FROM sm_iterations') !== undefined

/** Call under the lock. Snapshots have no backup: what can still be read is kept, and the folders give the rest. */
export function rescueSnapshots(ctx: Context): void {
  const { db, paths, snapshots } = ctx
  const { hasWrongBytes } = snapshots
  snapshots.close()
  if (isEmptyFile(paths.snapshots) ? !areSnapshotsGone(ctx) : !hasWrongBytes && isSound(paths.snapshots))
    return

  const keptIn = setAside(paths, paths.snapshots, ctx.now(), 'move')
  const kept = keptIn ? [message('recovery.keptIn', { path: keptIn })] : []
  noteRecovery(db, ctx.now(), [message('recovery.snapshots'), ...kept])
  // Using it creates it, so that it no longer counts as gone.
  snapshots.has('')
  const file = keptIn && join(keptIn, basename(paths.snapshots))
  if (!file || isEmptyFile(file)) return
  let damaged
  try {
    // With a writable schema, SQLite reads what is left of a file that was cut short.
    const source = (damaged = new Database(file, null))
    source.editSchema(() => {
      salvage(ctx, source, 'blobs')
      salvage(ctx, source, 'wholes')
    })
  } catch (error) {
    if (!isCorruption(error)) throw error
  } finally {
    damaged?.close()
  }
}
