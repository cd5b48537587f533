import type { Message } from '#shared/messages.ts'
import type { LogEntry } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList } from '#core/foundation/db/rows.ts'
import type { OperationRow } from './journal.ts'

export const isInEffect = (row: OperationRow): boolean => row.state === 'done' && row.undoes === null

export function listLog(ctx: Context, limit: number): LogEntry[] {
  const rows = ctx.db.all<OperationRow & { state: LogEntry['state'] }>(
    "SELECT * FROM sm_operations WHERE state != 'pending' ORDER BY id DESC LIMIT ?",
    limit,
  )
  const builtUpon = new Set<string>()
  return rows.map((row) => {
    const subjects = isInEffect(row) ? parseList(row.subjects) : []
    const canUndo =
      isInEffect(row) && row.undoable === 1 && !subjects.some((subject) => builtUpon.has(subject))
    for (const subject of subjects) builtUpon.add(subject)
    const { id, author, via, reason, state, undoes } = row
    const summary = JSON.parse(row.summary) as Message
    const at = new Date(row.at).toISOString()
    return { id, at, author, via, summary, reason, state, undoes, canUndo, changeCount: row.change_count }
  })
}
