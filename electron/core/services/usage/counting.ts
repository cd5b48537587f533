// Keeps the stored uses equal to what all the events would give. Triggers list the events to count again in
// `sm_uncounted`, and delete ATTRIBUTED when a name or a path may have come to mean another skill.
import { observers } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { deleteMeta, readMeta, writeMeta, type Database } from '#core/foundation/db/database.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { Attribution } from './attribution.ts'
import { Clusters } from './clusters.ts'
import { changedReferences, RULES } from './references.ts'
import { UseStore } from './use-store.ts'

const ATTRIBUTED = 'uses_attributed'
/** For one transaction, which other writers wait for. */
const BATCH_EVENTS = 2000

function followAttribution(db: Database, attribution: Attribution): void {
  for (const { id, meaning } of changedReferences(db, attribution)) {
    db.run('UPDATE sm_references SET meaning = ? WHERE id = ?', meaning, id)
    db.run('INSERT OR IGNORE INTO sm_uncounted SELECT serial FROM sm_counted WHERE reference = ?', id)
  }
  writeMeta(db, ATTRIBUTED, RULES)
}

function countBatch(ctx: Context): void {
  const { db } = ctx
  const attribution = new Attribution(ctx)
  if (readMeta(db, ATTRIBUTED) !== RULES) followAttribution(db, attribution)
  const store = new UseStore(db, attribution)
  const batch = db.all<{ serial: number }>(
    'SELECT serial FROM sm_uncounted ORDER BY serial LIMIT ?',
    BATCH_EVENTS,
  )
  // The set grows during the loop, because a cluster may have fallen apart.
  const waiting = new Set(batch.map(({ serial }) => serial))
  const clusters = new Clusters(db, attribution, [...waiting])
  const counted = new Set<number>()
  for (const seed of waiting) {
    if (counted.has(seed)) continue
    const events = clusters.around(seed)
    for (const member of new Set([seed, ...events.map(({ serial }) => serial)])) {
      for (const former of store.takeBackAround(member)) waiting.add(former)
      db.run('DELETE FROM sm_uncounted WHERE serial = ?', member)
      counted.add(member)
    }
    store.add(seed, events)
  }
  store.finish()
}

const isBehind = (db: Database): boolean =>
  db.get('SELECT 1 FROM sm_uncounted') !== undefined ||
  (db.get('SELECT 1 FROM sm_references') !== undefined && readMeta(db, ATTRIBUTED) !== RULES)

/** False once there is nothing more that it can do. */
function countSome(ctx: Context): boolean {
  if (!isBehind(ctx.db)) return false
  try {
    // What it reads is no part of a command's answer.
    observers.run(undefined, () => ctx.db.write(() => countBatch(ctx)))
    return true
  } catch (error) {
    // Where nothing can be written, the library can still be looked at, with the counts that it last had.
    if (/^SQLITE_(?:FULL|READONLY|IOERR_WRITE)/.test(errorCode(error) ?? '')) return false
    throw error
  }
}

/** Call it before reading the stored uses. It needs no lock. */
export function countUses(ctx: Context): void {
  while (countSome(ctx));
}

/** For what may be years of events. What was counted before the job is cancelled is kept. */
export async function countUsesInSteps(ctx: Context): Promise<void> {
  const left = (): number => ctx.db.get<{ n: number }>('SELECT count(*) AS n FROM sm_uncounted')?.n ?? 0
  const total = left()
  while (countSome(ctx)) if (total > BATCH_EVENTS) await ctx.job.step('ranking', total - left(), total)
}

/** A path in a git worktree means a skill of its repository, and no trigger sees a worktree come or go. */
export function recheckAttribution(ctx: Context): void {
  if (changedReferences(ctx.db, new Attribution(ctx)).length > 0) deleteMeta(ctx.db, ATTRIBUTED)
}
