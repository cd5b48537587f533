// Keeps the stored uses equal to what all the events would give. Triggers list the events to count again in
// `sm_uncounted`, and delete ATTRIBUTED when a name or a path may have come to mean another skill.
import { observers } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { deleteMeta, readMeta, writeMeta, type Database } from '#core/foundation/db/database.ts'
import { flag, type Flag } from '#core/foundation/db/rows.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { Attribution } from './attribution.ts'
import { Clusters } from './clusters.ts'
import { changedReferences, referenceId, RULES } from './references.ts'
import { PairCounter } from './together.ts'
import { wasCorrected } from './troubles.ts'
import { usesAmong, type TurnUse } from './turns.ts'

const ATTRIBUTED = 'uses_attributed'
/** For one transaction, which other writers wait for. */
const BATCH_EVENTS = 2000

type Counted = Pick<TurnUse, 'uid' | 'tool'> & { isGood: Flag }

function addToTotal(db: Database, { uid, tool, isGood }: Counted, count: 1 | -1): void {
  const sql = `INSERT INTO sm_use_totals VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET good = good + excluded.good, bad = bad + excluded.bad`
  db.run(sql, uid, tool, isGood ? count : 0, isGood ? 0 : count)
  if (count < 0) db.run('DELETE FROM sm_use_totals WHERE uid = ? AND tool = ? AND good + bad = 0', uid, tool)
}

function storeUse(db: Database, pairs: PairCounter, use: TurnUse): void {
  const { serial, uid, tool, cwd, at, place, conversation, loaded, good, judged, typed, interrupted } = use
  const troubled = use.loads.some((load) => wasCorrected(db, load))
  const flags = [loaded, good, judged, typed, interrupted, troubled].map(flag)
  const sql = 'INSERT INTO sm_uses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)'
  pairs.beforeChange(conversation)
  db.run(sql, serial, uid, tool, cwd, at, place, conversation, ...flags)
  addToTotal(db, { uid, tool, isGood: flag(good && !troubled) }, 1)
}

/** Takes back what was counted for the cluster that an event was in, and returns that cluster's events. */
function uncountAround(db: Database, pairs: PairCounter, serial: number): number[] {
  const stored = db.get<{ cluster: number }>('SELECT cluster FROM sm_counted WHERE serial = ?', serial)
  if (!stored) return []
  const uses = `SELECT serial, uid, tool, conversation, good AND NOT troubled AS isGood FROM sm_uses
    WHERE serial IN (SELECT serial FROM sm_counted WHERE cluster = ?)`
  for (const use of db.all<Counted & Pick<TurnUse, 'serial' | 'conversation'>>(uses, stored.cluster)) {
    pairs.beforeChange(use.conversation)
    db.run('DELETE FROM sm_uses WHERE serial = ?', use.serial)
    addToTotal(db, use, -1)
  }
  return db
    .all<{ serial: number }>('DELETE FROM sm_counted WHERE cluster = ? RETURNING serial', stored.cluster)
    .map((row) => row.serial)
}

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
  const clusters = new Clusters(db, attribution)
  const pairs = new PairCounter(db)
  const batch = db.all<{ serial: number }>(
    'SELECT serial FROM sm_uncounted ORDER BY serial LIMIT ?',
    BATCH_EVENTS,
  )
  // The set grows during the loop, because a cluster may have fallen apart.
  const waiting = new Set(batch.map(({ serial }) => serial))
  const counted = new Set<number>()
  for (const seed of waiting) {
    if (counted.has(seed)) continue
    const events = clusters.around(seed)
    for (const member of new Set([seed, ...events.map(({ serial }) => serial)])) {
      for (const former of uncountAround(db, pairs, member)) waiting.add(former)
      db.run('DELETE FROM sm_uncounted WHERE serial = ?', member)
      counted.add(member)
    }
    for (const event of events) {
      const reference = referenceId(db, event, attribution)
      db.run('INSERT INTO sm_counted VALUES (?, ?, ?, ?)', event.serial, seed, reference, event.at)
    }
    for (const use of usesAmong(events, attribution)) storeUse(db, pairs, use)
  }
  pairs.save()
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
