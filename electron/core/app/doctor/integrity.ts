import { SecondThread, type Task } from '#core/foundation/base/second-thread.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Database } from '#core/foundation/db/database.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'

/** A larger file takes so long that a click would be felt to wait. */
const MOST_BYTES_AT_ONCE = 10e6
/** The window asks again after every change, and a large file that was sound is not read again so soon. */
const TRUSTED_MS = 10 * 60_000

const verdictOf = (db: Database): string =>
  db.get<{ integrity_check: string }>('PRAGMA integrity_check(1)')?.integrity_check ?? ''

export const INTEGRITY: Task<string, string> = {
  name: 'integrity',
  run(file) {
    const db = new Database(file, null)
    try {
      return verdictOf(db)
    } finally {
      db.close()
    }
  },
}

const lastChecks = new WeakMap<Database, { inode: number; at: number; verdict: Promise<string> }>()

/** `ok`, or the first fault that SQLite finds. */
export async function checkIntegrity(ctx: Context): Promise<string> {
  const { db, paths } = ctx
  const file = targetAt(paths.database)
  if (ctx.via !== 'app' || !file || file.size <= MOST_BYTES_AT_ONCE || db.isInDoubt) return verdictOf(db)
  let last = lastChecks.get(db)
  if (last?.inode !== file.ino || Math.abs(ctx.now() - last.at) > TRUSTED_MS) {
    const verdict = new SecondThread(ctx.programs).runAside(INTEGRITY, paths.database)
    lastChecks.set(db, (last = { inode: file.ino, at: ctx.now(), verdict }))
  }
  if ((await last.verdict.catch(() => undefined)) === 'ok') return 'ok'
  lastChecks.delete(db)
  // This connection must meet the damage itself, for the next command to mend it.
  return verdictOf(db)
}
