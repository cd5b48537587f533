import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { discardIndex, entriesIn, isDamage, readIndex, type Entry } from './index-file.ts'

/** The fingerprint of each skill that belongs in the index, by uid. */
function wantedSkills(ctx: Context): Map<string, string> {
  const rows = ctx.db.all<Omit<Entry, 'slot'>>(
    `SELECT uid, substr(entry_hash, 1, 20) || substr(tree_hash, 1, 20) || kind || name AS fingerprint
     FROM sm_skills WHERE NOT missing AND kind != 'builtin'`,
  )
  return new Map(rows.map(({ uid, fingerprint }) => [uid, fingerprint]))
}

function isUpToDate(ctx: Context): boolean {
  const entries = readIndex(ctx.paths, entriesIn)
  const wanted = wantedSkills(ctx)
  return (
    entries?.length === wanted.size &&
    entries.every(({ uid, fingerprint }) => wanted.get(uid) === fingerprint)
  )
}

/** Brings the index up to date with the database, reading only the skills that changed. */
export async function refreshMatchIndex(ctx: Context): Promise<void> {
  if (isUpToDate(ctx)) return
  const { updateIndex } = await import('./update.ts')
  // A lock of its own, so that a first build holds up no operation.
  const lock = new Lock(join(ctx.paths.state, 'match-lock.db'))
  try {
    await lock.hold(ctx.job, async () => {
      try {
        await updateIndex(ctx, wantedSkills(ctx))
      } catch (error) {
        if (!isDamage(error)) throw error
        discardIndex(ctx.paths)
        await updateIndex(ctx, wantedSkills(ctx))
      }
    })
  } finally {
    lock.close()
  }
}
