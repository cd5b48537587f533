import { message, type Message } from '#shared/messages.ts'
import type { LogEntry } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Dependencies } from './dependencies.ts'
import { rewind } from './effects.ts'
import { Footprint, type DependencyRules } from './footprint.ts'
import type { OperationRow } from './journal.ts'

/** Keeps a long log quick. An undo itself tries every merge. */
const MAX_MERGES = 200

export const isInEffect = (row: OperationRow): boolean => row.state === 'done' && row.undoes === null

export const summaryOf = (row: OperationRow): Message => JSON.parse(row.summary) as Message

/** For each operation from `oldest` on, one that depends on it. */
function findBlockers(ctx: Context, oldest: number, rules: DependencyRules): Map<number, OperationRow> {
  const dependencies = new Dependencies(ctx, rules, MAX_MERGES)
  const blockers = new Map<number, OperationRow>()
  for (const effects of rewind(ctx, oldest)) {
    if (!isInEffect(effects.operation)) continue
    const footprint = new Footprint(effects, rules, effects.rowsBefore)
    const [blocker] = dependencies.dependentsOf(effects.operation.id, footprint)
    if (blocker) blockers.set(effects.operation.id, blocker)
    dependencies.add(effects.operation, footprint)
  }
  return blockers
}

export function listLog(ctx: Context, limit: number, rules: DependencyRules): LogEntry[] {
  const rows = ctx.db.all<OperationRow & { state: LogEntry['state'] }>(
    "SELECT * FROM sm_operations WHERE state != 'pending' ORDER BY id DESC LIMIT ?",
    limit,
  )
  const oldest = rows.findLast((row) => isInEffect(row) && row.undoable)
  const blockers = oldest && findBlockers(ctx, oldest.id, rules)
  return rows.map((row) => {
    const { id, author, via, reason, state, undoes } = row
    const blocker = row.undoable ? blockers?.get(id) : undefined
    const isFinal = isInEffect(row) && !row.undoable
    const whyNot = blocker
      ? message('log.laterDepends', { later: blocker.id, what: summaryOf(blocker) })
      : isFinal
        ? message('log.final')
        : null
    return {
      id,
      at: new Date(row.at).toISOString(),
      author,
      via,
      summary: summaryOf(row),
      reason,
      state,
      undoes,
      canUndo: isInEffect(row) && !whyNot,
      whyNot,
      blockedBy: blocker?.id ?? null,
      changeCount: row.change_count,
    }
  })
}
