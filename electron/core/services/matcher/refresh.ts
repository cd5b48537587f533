import { join } from 'node:path'
import { Job } from '#core/foundation/base/job.ts'
import { noteUncheckableRead } from '#core/foundation/base/reads.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { isCorruption } from '#core/foundation/db/damage.ts'
import { anewIfDamaged } from '#core/foundation/db/disposable.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { contentVersion } from '#core/kernel/skills/content-version.ts'
import { AMONG_UIDS, editionOf, entriesIn, indexFile, readIndex, type Entry } from './index-file.ts'

const WANTED = `SELECT uid, substr(entry_hash, 1, 20) || substr(tree_hash, 1, 20) || kind || name AS fingerprint
  FROM sm_skills WHERE NOT missing AND kind != 'builtin'`

/** The fingerprint of each skill that belongs in the index, by uid, among `uids` or all. */
function wantedSkills({ db }: Context, uids?: string[]): Map<string, string> {
  const rows: Omit<Entry, 'slot'>[] = uids
    ? db.all(`${WANTED} AND ${AMONG_UIDS}`, JSON.stringify(uids))
    : db.all(WANTED)
  return new Map(rows.map(({ uid, fingerprint }) => [uid, fingerprint]))
}

const areSame = (entries: Entry[], wanted: Map<string, string>): boolean =>
  entries.length === wanted.size && entries.every(({ uid, fingerprint }) => wanted.get(uid) === fingerprint)

/** The states of a database and its index that were last found to agree. Comparing them reads every skill. */
const agreed = new WeakMap<Database, string>()

function isUpToDate(ctx: Context): boolean {
  noteUncheckableRead()
  const agrees = readIndex(ctx.paths, (index) => {
    const state = `${contentVersion(ctx.db)} ${editionOf(index)}`
    if (agreed.get(ctx.db) === state) return true
    if (!areSame(entriesIn(index), wantedSkills(ctx))) return false
    agreed.set(ctx.db, state)
    return true
  })
  return agrees === true
}

/** A lock of its own, so that a first build holds up no operation. */
async function withIndexLock(ctx: Context, work: (lock: Lock) => Promise<void>): Promise<void> {
  const lock = new Lock(join(ctx.paths.state, 'match-lock.db'))
  await work(lock).finally(() => lock.close())
}

async function update(ctx: Context, when?: 'unless under way'): Promise<void> {
  const { updateIndex } = await import('./update.ts')
  const work = () => anewIfDamaged(indexFile(ctx.paths), () => updateIndex(ctx, wantedSkills(ctx)))
  await withIndexLock(ctx, (lock) => (when ? lock.holdIfFree(work) : lock.hold(ctx.job, work)))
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
  // The app lasts long enough to do it itself, and each of its scans would start one more process.
  if (ctx.via === 'app')
    return void update({ ...ctx, job: new Job() }, 'unless under way').catch(console.error)
  const { startOwnCommand } = await import('#core/foundation/processes/own-command.ts')
  startOwnCommand(ctx, 'scan', '--index-only')
}

/** After a change to these skills alone. An index that is absent, damaged or being built is compared in full. */
export async function refreshMatchIndexOf(ctx: Context, uids: string[]): Promise<void> {
  const compare = () =>
    readIndex(ctx.paths, (index) => areSame(entriesIn(index, uids), wantedSkills(ctx, uids)))
  if (compare() === false) {
    const { updateIndex } = await import('./update.ts')
    await withIndexLock(ctx, (lock) =>
      lock.holdIfFree(() => updateIndex(ctx, wantedSkills(ctx, uids), uids)),
    ).catch((error: unknown) => {
      if (!isCorruption(error)) throw error
    })
  }
  if (!compare()) await refreshMatchIndexSoon(ctx)
}
