import { join } from 'node:path'
import { noteUncheckableRead } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { anewIfDamaged } from '#core/foundation/db/disposable.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { contentVersion } from '#core/kernel/skills/content-version.ts'
import { editionOf, entriesIn, indexFile, readIndex, type Entry } from './index-file.ts'

/** The fingerprint of each skill that belongs in the index, by uid. */
function wantedSkills(ctx: Context): Map<string, string> {
  const rows = ctx.db.all<Omit<Entry, 'slot'>>(
    `SELECT uid, substr(entry_hash, 1, 20) || substr(tree_hash, 1, 20) || kind || name AS fingerprint
     FROM sm_skills WHERE NOT missing AND kind != 'builtin'`,
  )
  return new Map(rows.map(({ uid, fingerprint }) => [uid, fingerprint]))
}

/** The states of a database and its index that were last found to agree. Comparing them reads every skill. */
const agreed = new WeakMap<Database, string>()

function isUpToDate(ctx: Context): boolean {
  noteUncheckableRead()
  const agrees = readIndex(ctx.paths, (index) => {
    const state = `${contentVersion(ctx.db)} ${editionOf(index)}`
    if (agreed.get(ctx.db) === state) return true
    const [entries, wanted] = [entriesIn(index), wantedSkills(ctx)]
    if (entries.length !== wanted.size) return false
    if (entries.some(({ uid, fingerprint }) => wanted.get(uid) !== fingerprint)) return false
    agreed.set(ctx.db, state)
    return true
  })
  return agrees === true
}

async function update(ctx: Context): Promise<void> {
  const { updateIndex } = await import('./update.ts')
  // A lock of its own, so that a first build holds up no operation.
  const lock = new Lock(join(ctx.paths.state, 'match-lock.db'))
  try {
    await lock.hold(ctx.job, () =>
      anewIfDamaged(indexFile(ctx.paths), () => updateIndex(ctx, wantedSkills(ctx))),
    )
  } finally {
    lock.close()
  }
}

/** Brings the index up to date with the database, reading only the skills that changed. */
export async function refreshMatchIndex(ctx: Context): Promise<void> {
  if (!isUpToDate(ctx)) await update(ctx)
}

/** Indexing more skills than this takes longer than starting a process for it. */
const FEW_SKILLS = 250

function countUnindexed(ctx: Context): number {
  const wanted = wantedSkills(ctx)
  const entries = readIndex(ctx.paths, entriesIn) ?? []
  return wanted.size - entries.filter(({ uid, fingerprint }) => wanted.get(uid) === fingerprint).length
}

/** The same for a few skills. Many are left to another process, and hooks go by the index as it was until that is done. */
export async function refreshMatchIndexSoon(ctx: Context): Promise<void> {
  if (isUpToDate(ctx)) return
  if (countUnindexed(ctx) <= FEW_SKILLS) return update(ctx)
  const { startOwnCommand } = await import('#core/foundation/processes/own-command.ts')
  startOwnCommand(ctx, 'scan', '--index-only')
}
