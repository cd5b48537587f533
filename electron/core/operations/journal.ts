import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { causeOf, Refusal } from '#shared/errors.ts'
import type { Change, FrontEnd } from '#shared/model/plan.ts'
import type { Context } from '../context.ts'
import { entryAt } from '../disk/locate.ts'
import { moveEntry } from '../disk/move.ts'
import type { Flag, JsonList } from '../storage/rows.ts'
import { newUid, trashName, type Draft } from './draft.ts'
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
      JSON.stringify([...draft.subjects]),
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
  if (draft.undoes !== null) db.run("UPDATE sm_operations SET state = 'undone' WHERE id = ?", draft.undoes)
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

export function reverseOperation(
  ctx: Context,
  operation: number,
  steps: Step[],
  afterwards?: () => void,
): void {
  try {
    reverseSteps(steps, ctx.snapshots)
    afterwards?.()
  } catch (error) {
    throw new Refusal('error.reverseFailed', { operation, cause: causeOf(error) })
  }
  ctx.db.run("UPDATE sm_operations SET state = 'reversed' WHERE id = ?", operation)
}

export const clearStaging = (ctx: Context): void =>
  rmSync(ctx.paths.staging, { recursive: true, force: true })

/** A folder that was put in place before a crash may have been edited since, so it goes to the trash. */
function trashPlacedFolder(ctx: Context, step: Step): void {
  if (step.kind !== 'move' || !step.staged || !entryAt(step.from)) return
  const values = { id: newUid(), at: ctx.now(), original_path: step.path }
  const location = trashName(values.id, step.path)
  mkdirSync(ctx.paths.trash, { recursive: true })
  moveEntry(step.from, join(ctx.paths.trash, location))
  applyRowChange(ctx.db, {
    kind: 'put',
    table: 'sm_trash',
    key: { id: values.id },
    values: { ...values, location },
  })
}

/** Call under the lock: whatever is pending then belongs to a process that died. */
export function recoverInterrupted(ctx: Context): void {
  const pending = ctx.db.all<{ id: number }>(
    "SELECT id FROM sm_operations WHERE state = 'pending' ORDER BY id DESC",
  )
  for (const { id } of pending) {
    const { steps } = readJournal(ctx, id)
    const placed = steps.filter((step) => step.kind === 'move' && step.staged && !entryAt(step.from))
    reverseOperation(ctx, id, steps, () => placed.forEach((step) => trashPlacedFolder(ctx, step)))
  }
  if (entryAt(ctx.paths.staging)) clearStaging(ctx)
}
