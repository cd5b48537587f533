import { message } from '#shared/messages.ts'
import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '../context.ts'
import { syncLibrary } from '../library/sync.ts'
import { runOperation } from '../operations/run.ts'
import { allPresets, Resolver } from '../presets/resolve.ts'
import { readMeta, writeMeta } from '../storage/database.ts'
import { noticeLeftoverCards } from '../takeover/card-losses.ts'
import { reapply } from '../targets/apply.ts'
import { Layout } from '../targets/layout.ts'
import { isOutdated } from '../targets/status.ts'
import { settleCanaries } from '../trials/canary-settle.ts'
import { isFolder } from '../disk/locate.ts'
import { causeOf } from '#shared/errors.ts'
import { refreshUsage } from './usage.ts'

const SCANNED = 'scanned'
export const hasScanned = (ctx: Context): boolean => readMeta(ctx.db, SCANNED) !== undefined

/** The one change that happens by itself, and only to a Top N that the user has set to follow the ranking. */
async function followRanking(ctx: Context): Promise<void> {
  const following = new Set(
    allPresets(ctx)
      .filter(({ follow }) => follow)
      .map(({ uid }) => uid),
  )
  if (following.size === 0) return
  await runOperation({ ...ctx, author: 'ranking' }, {}, async (draft) => {
    const layout = new Layout(ctx)
    const resolver = new Resolver(layout)
    const targets = layout.targets.filter(
      (target) =>
        target.presets.some((uid) => following.has(uid)) &&
        isFolder(target.dir) &&
        isOutdated(layout, resolver, target),
    )
    draft.summary = message('op.follow', { tools: targets.map(({ tool }) => tool.name).join(', ') })
    await reapply(draft, layout, targets, { onConflict: 'skip' })
  })
}

export async function scan(ctx: Context, { quick }: { quick?: boolean | undefined }): Promise<ScanReport> {
  const report = await ctx.lock.hold(ctx.job, async () => {
    const library = await syncLibrary(ctx, quick ? 'quick' : 'deep')
    if (!quick || library.changedSkills > 0) noticeLeftoverCards(ctx)
    const usage = await refreshUsage(ctx)
    if (!hasScanned(ctx)) writeMeta(ctx.db, SCANNED, 'yes')
    return { ...library, ...usage, skipped: [...library.skipped, ...usage.skipped] }
  })
  await settleCanaries(ctx, { judging: true })
  // A target that cannot be updated must not stop the list from showing.
  await followRanking(ctx).catch((error: unknown) =>
    report.skipped.push({ path: ctx.paths.root, cause: causeOf(error) }),
  )
  const counted = ctx.db.get<{ skills: number }>(
    "SELECT count(*) AS skills FROM sm_skills WHERE kind != 'builtin'",
  )
  return { skills: counted?.skills ?? 0, ...report }
}
