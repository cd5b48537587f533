import type { Context } from '#core/foundation/context/context.ts'
import { stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { toolFolders } from '#core/kernel/tools/folders.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'

/** Looking at the files of this many skills is quick enough for every search. */
const FEW_SKILLS = 100
const TRUSTED_MS = 120_000

const lastScans = new WeakMap<Context['db'], { at: number; folders: string[]; stamps: string }>()

/** Changes when a skill is put into one of the folders, or taken out. */
const stampsOf = (folders: string[]): string =>
  folders
    .map((folder) => targetAt(folder))
    .map((stats) => stats && stampOf(stats))
    .join()

export async function scanForSearch(ctx: Context): Promise<void> {
  const folders = [ctx.paths.skills, ...toolFolders(ctx).map(({ dir }) => dir)]
  const scan = { at: ctx.now(), folders, stamps: stampsOf(folders) }
  await ctx.lock.hold(ctx.job, () => refreshLibrary(ctx, 'cards'))
  lastScans.set(ctx.db, scan)
}

/** Whether a search may go by the last scan. Our own commands need none, since they write to the database. */
export function hasRecentScan(ctx: Context): boolean {
  const last = lastScans.get(ctx.db)
  return (
    last !== undefined &&
    Math.abs(ctx.now() - last.at) < TRUSTED_MS &&
    ctx.db.get('SELECT 1 FROM sm_skills LIMIT 1 OFFSET ?', FEW_SKILLS) !== undefined &&
    stampsOf(last.folders) === last.stamps
  )
}
