import { basename, dirname, join } from 'node:path'
import { Refusal, toFailure } from '#shared/errors.ts'
import type { Change, FrontEnd } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import type { Flag, JsonList } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { settleMove } from '#core/foundation/disk/move.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { trashName, type Draft } from './draft.ts'
import { applyRowChange, type RowChange } from './row-changes.ts'
import { reverseSteps, type Step } from './steps.ts'

export interface OperationRow {
  id: number
  at: number
  author: string
  via: FrontEnd
  /** A `Message`, as JSON. */
  summary: string
  reason: string | null
  state: 'pending' | 'done' | 'undone' | 'reversed'
  undoes: number | null
  undoable: Flag
  change_count: number
  /** Uids of the skills that it is about. Libraries before format 10 prefix them, and list other things too. */
  subjects: JsonList
}

export interface JournalEntry {
  steps: Step[]
  changes: Change[]
  touched: string[]
  /** In the order that undo applies them. */
  inverseRows: RowChange[]
}

/** Written before the first step, so that a crash at any point can be taken back. */
export function beginOperation(draft: Draft, reason: string | null): number {
  const { db, now, author, via } = draft.ctx
  return db.write(() => {
    const { lastInsertRowid } = db.run(
      `INSERT INTO sm_operations (at, author, via, summary, reason, state, undoes, undoable, change_count, subjects)
       VALUES (?, ?, ?, ?, ?, 'pending', ?, ?, ?, ?)`,
      now(),
      author,
      via,
      JSON.stringify(draft.summary),
      reason,
      draft.undoes,
      draft.undoes === null ? 1 : 0,
      draft.changes.length,
      JSON.stringify([...draft.concerned]),
    )
    const entry = { steps: draft.steps, changes: draft.changes, touched: [...draft.touched] }
    db.run('INSERT INTO sm_journal (operation, entry) VALUES (?, ?)', lastInsertRowid, JSON.stringify(entry))
    return Number(lastInsertRowid)
  })
}

/** Call inside the transaction that makes the operation count. */
export function finishOperation(draft: Draft, operation: number): void {
  const { db } = draft.ctx
  const inverseRows = draft.rows.map((change) => applyRowChange(db, change)).reverse()
  db.run('UPDATE sm_journal SET inverse_rows = ? WHERE operation = ?', JSON.stringify(inverseRows), operation)
  db.run("UPDATE sm_operations SET state = 'done' WHERE id = ?", operation)
  markUndone(db, [draft.undoes, ...draft.alsoUndoes])
}

export function markUndone(db: Database, operations: (number | null)[]): void {
  for (const id of operations)
    if (id !== null) db.run("UPDATE sm_operations SET state = 'undone' WHERE id = ?", id)
}

export function readJournal(ctx: Context, operation: number): JournalEntry {
  const row = ctx.db.get<{ entry: string; inverse_rows: string }>(
    'SELECT * FROM sm_journal WHERE operation = ?',
    operation,
  )
  if (!row) throw new Refusal('error.noSuchOperation', { operation })
  return {
    ...(JSON.parse(row.entry) as JournalEntry),
    inverseRows: JSON.parse(row.inverse_rows) as RowChange[],
  }
}

/** What is in the trash after a reversal must be listed there, or nobody could get it back. */
function listStranded(ctx: Context, step: Step): void {
  if (step.kind !== 'move') return
  const [inTrash, original_path] = step.staged ? [step.from, step.path] : [step.path, step.from]
  if (dirname(inTrash) !== ctx.paths.trash || !entryAt(inTrash)) return
  const location = basename(inTrash)
  const [id = ''] = location.split('-')
  const values = { id, at: ctx.now(), original_path, location }
  applyRowChange(ctx.db, { kind: 'put', table: 'sm_trash', key: { id }, values })
}

export function reverseOperation(ctx: Context, operation: number, steps: Step[]): void {
  try {
    reverseSteps(steps, ctx.snapshots)
  } catch (error) {
    throw new Refusal('error.reverseFailed', { operation, cause: toFailure(error).said })
  }
  ctx.db.write(() => {
    for (const step of steps) listStranded(ctx, step)
    ctx.db.run("UPDATE sm_operations SET state = 'reversed' WHERE id = ?", operation)
  })
}

export const clearStaging = (ctx: Context): void => remove(ctx.paths.staging)

/**
 * A folder that was put in place before a crash may have been edited since, so it goes to the trash and not back to
 * staging. Its name there follows from `seed`, because the recovery may be interrupted too.
 */
function backToTrash(ctx: Context, step: Step, seed: string): Step {
  if (step.kind !== 'move' || !step.staged) return step
  settleMove(step.from, step.path)
  if (entryAt(step.from)) return step
  return { ...step, from: join(ctx.paths.trash, trashName(hashOf(seed).slice(0, 16), step.path)) }
}

/** Call under the lock: whatever is pending then belongs to a process that died. */
export function recoverInterrupted(ctx: Context): void {
  const pending = ctx.db.all<Pick<OperationRow, 'id' | 'at'>>(
    "SELECT id, at FROM sm_operations WHERE state = 'pending' ORDER BY id DESC",
  )
  for (const { id, at } of pending) {
    const steps = readJournal(ctx, id).steps.map((step, n) => backToTrash(ctx, step, `${id}:${at}:${n}`))
    reverseOperation(ctx, id, steps)
  }
  if (entryAt(ctx.paths.staging)) clearStaging(ctx)
}
