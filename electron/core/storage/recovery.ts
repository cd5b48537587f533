import type { CommandName } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '../context.ts'
import { followMoves } from '../library/relocate.ts'
import { backUp } from './backups.ts'
import { catchUp } from './catch-up.ts'
import { isMarkedForCheck } from './damage.ts'
import { readRecovery } from './recovery-note.ts'
import { areSnapshotsGone, rescueSnapshots } from './rescue-snapshots.ts'
import { isEmptyFile, restoreIfDamaged } from './restore.ts'

/** Any other command may have changed something or spent money before it met the damage. */
const SAFE_TO_REPEAT =
  /^(?:app|doctor\.check|storage\.usage)|\.(?:list|show|get|status|diff|principles|read|match|top)$/

const isDatabaseInDoubt = ({ db, paths }: Context): boolean =>
  db.isInDoubt || isMarkedForCheck(paths) || isEmptyFile(paths.database)

function needsMending(ctx: Context): boolean {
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

/** Runs a command on sound databases, mending whatever damage is known before it or is met by it. */
export async function withRecovery<Result>(
  ctx: Context,
  name: CommandName,
  run: () => Promise<Result>,
): Promise<Result> {
  if (needsMending(ctx)) await mend(ctx)
  const metDamage = (): boolean => isDatabaseInDoubt(ctx) || ctx.snapshots.isInDoubt
  const [outcome] = await Promise.allSettled([run()])
  if (metDamage()) {
    await mend(ctx)
    if (SAFE_TO_REPEAT.test(name)) return run()
    if (outcome.status === 'rejected' && readRecovery(ctx.db)) throw new Refusal('error.recoveredMidway')
  }
  if (outcome.status === 'rejected') throw outcome.reason
  return outcome.value
}
