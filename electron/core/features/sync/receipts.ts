import { isDeepStrictEqual } from 'node:util'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { applyRowChange, primaryKeyOf, type RowChange } from '#core/kernel/journal/row-changes.ts'
import { extendTrail } from '#core/kernel/journal/trail.ts'
import type { Advance } from './round.ts'
import { waitingOf } from './state.ts'

const PENDING_PUSH = 'sync_pending_push'

interface PendingPush {
  commit: string
  advances: Advance[]
}

/** Written before a push, so that one whose answer never came is recognised at the next fetch. */
export function expectPush(ctx: Context, push: PendingPush): void {
  ctx.snapshots.save()
  writeMeta(ctx.db, PENDING_PUSH, JSON.stringify(push))
}

function agreedAt(row: Advance['before'], revision: string): Advance['before'] {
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
        const row = ctx.db.get(
          `SELECT * FROM ${table} WHERE remote = ? AND name = ?`,
          before.remote,
          before.name,
        )
        // A row that was decided on or undone meanwhile keeps its older base, which is always safe to merge from.
        if (!isDeepStrictEqual(row, before)) continue
        const key = primaryKeyOf(table, before)
        const isRemoved = after === null || ('base' in after && after.base === null)
        changes.push(
          isRemoved
            ? { kind: 'delete', table, key }
            : { kind: 'put', table, key, values: agreedAt(after, push.commit) },
        )
      }
      for (const change of changes) applyRowChange(ctx.db, change)
      writeMeta(ctx.db, PENDING_PUSH, 'null')
    })
    extendTrail(ctx.paths, changes)
  })
}
