import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isMarkedForCheck, markForCheck } from '#core/foundation/db/damage.ts'
import { followMoves } from '#core/app/homes/relocate.ts'
import { backUp } from './backups.ts'
import { readRecovery } from './recovery-note.ts'
import { areSnapshotsGone, rescueSnapshots } from './rescue-snapshots.ts'
import { isEmptyFile, restoreIfDamaged } from './restore.ts'

const isDatabaseInDoubt = ({ db, paths }: Context): boolean =>
  db.isInDoubt || isMarkedForCheck(paths) || isEmptyFile(paths.database)

export function needsMending(ctx: Context): boolean {
  try {
    if (isDatabaseInDoubt(ctx) || ctx.snapshots.isInDoubt) return true
    return areSnapshotsGone(ctx) || readRecovery(ctx.db)?.caughtUp === false
  } catch (error) {
    if (ctx.db.isInDoubt) return true
    throw error
  }
}

function mend(ctx: Context): Promise<void> {
  const { db, paths, snapshots, now } = ctx
  return ctx.lock.hold(ctx.job, async () => {
    if (isDatabaseInDoubt(ctx)) {
      db.reopen(() => restoreIfDamaged(paths, now()))
      followMoves(ctx)
    }
    if (snapshots.isInDoubt || areSnapshotsGone(ctx)) rescueSnapshots(ctx)
    if (readRecovery(db)?.caughtUp !== false) return
    const { catchUp } = await import('./catch-up.ts')
    try {
      await catchUp(ctx)
    } catch (error) {
      // Whatever harmed the database may have harmed the snapshots too.
      if (!snapshots.isInDoubt) throw error
      rescueSnapshots(ctx)
      await catchUp(ctx)
    }
    backUp(db, paths, now())
  })
}

/** Runs a command, and repairs the databases before it if damage is known, or after it if it runs into any. */
export async function withRecovery<Result>(
  ctx: Context,
  { repeatable }: { repeatable: boolean },
  run: () => Promise<Result>,
): Promise<Result> {
  const startedAt = ctx.now()
  if (needsMending(ctx)) await mend(ctx)
  const [outcome] = await Promise.allSettled([run()])
  // A bad page may also read as rows of nonsense, which SQLite does not notice.
  const error: unknown = outcome.status === 'rejected' && outcome.reason
  if (error instanceof TypeError || error instanceof SyntaxError) markForCheck(ctx.paths)
  if (isDatabaseInDoubt(ctx) || ctx.snapshots.isInDoubt) {
    await mend(ctx)
    const wasDamaged = (readRecovery(ctx.db)?.at ?? -1) >= startedAt
    if (wasDamaged && repeatable) return run()
    if (wasDamaged && outcome.status === 'rejected') throw new Refusal('error.recoveredMidway')
  }
  if (outcome.status === 'rejected') throw outcome.reason
  return outcome.value
}
