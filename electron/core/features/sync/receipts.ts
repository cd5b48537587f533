import { isDeepStrictEqual } from 'node:util'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { applyRowChange, primaryKeyOf, type RowChange } from '#core/kernel/journal/row-changes.ts'
import { extendTrail } from '#core/kernel/journal/trail.ts'
import type { RowUpdate } from './round.ts'
import { waitingOf } from './state.ts'

const PENDING_PUSH = 'sync_pending_push'

interface PendingPush {
  commit: string
  advances: RowUpdate[]
}

/** Written before a push, so that one whose answer never came is recognised at the next fetch. */
export function expectPush(ctx: Context, push: PendingPush): void {
  ctx.snapshots.save()
  writeMeta(ctx.db, PENDING_PUSH, JSON.stringify(push))
}

function agreedAt(row: RowUpdate['before'], revision: string): RowUpdate['before'] {
  const waiting = 'waiting' in row && waitingOf(row)
  return { ...row, revision, ...(waiting && { waiting: JSON.stringify({ ...waiting, revision }) }) }
}

/** Records the expected push if it has arrived. It is no operation: undo cannot take back a push. */
export function recordPush(ctx: Context, hasArrived: (commit: string) => boolean): Promise<void> {
  return ctx.lock.hold(ctx.job, async () => {
    const push = JSON.parse(readMeta(ctx.db, PENDING_PUSH) ?? 'null') as PendingPush | null
    if (!push || !hasArrived(push.commit)) return
    const changes: RowChange[] = []
    ctx.db.write(() => {
      for (const { table, before, after } of push.advances) {
        const { remote, name } = before
        const row = ctx.db.get(`SELECT * FROM ${table} WHERE remote = ? AND name = ?`, remote, name)
        // A row that has changed meanwhile keeps its older base, which is always safe to merge from.
        if (!isDeepStrictEqual(row, before)) continue
        const key = primaryKeyOf(table, before)
        if (after === null || ('base' in after && after.base === null))
          changes.push({ kind: 'delete', table, key })
        else changes.push({ kind: 'put', table, key, values: agreedAt(after, push.commit) })
      }
      for (const change of changes) applyRowChange(ctx.db, change)
      writeMeta(ctx.db, PENDING_PUSH, 'null')
    })
    extendTrail(ctx.paths, changes)
  })
}
