import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { rescanFound } from '#core/kernel/reading/found.ts'
import type { Depth } from '#core/kernel/reading/reading.ts'
import { rescanLibrary, type SyncReport } from '#core/kernel/reading/rescan.ts'
import { recheckAttribution } from '#core/services/usage/counting.ts'
import { isFullListingDue } from '#core/services/usage/transcript-listing.ts'
import { readTranscripts } from '#core/services/usage/ingest.ts'
import { noticeProjects, noticeWorktrees } from '#core/services/usage/notice-projects.ts'
import { rescore, rescoreUse, settleStandings } from './rescore.ts'

/** Reads what is new in the agents' transcripts, and rescores. Call under the lock. */
export async function refreshUsage(
  ctx: Context,
  { quick = false } = {},
): Promise<Pick<ScanReport, 'transcriptsRead' | 'newUses' | 'skipped'>> {
  if (!quick) recheckAttribution(ctx)
  const report = await readTranscripts(ctx, quick && !isFullListingDue(ctx) ? { named: [] } : 'full')
  const noticed = report.transcriptsRead > 0 ? noticeProjects(ctx) : 0
  const hasNewProjects = noticed + noticeWorktrees(ctx) > 0
  if (hasNewProjects) await rescanFound(ctx)
  // Otherwise only the clock has moved the scores, and the command goes by none.
  if (!ctx.deferral || hasNewProjects || report.transcriptsRead > 0) await settleStandings(ctx)
  return report
}

/** Brings the database up to date with the folders, and rescores after a change or a deep look. Call under the lock. */
export async function refreshLibrary(ctx: Context, depth: Depth): Promise<SyncReport> {
  const report = await rescanLibrary(ctx, depth)
  if (report.changedSkills > 0 || depth === 'deep') await (ctx.deferral ? rescoreUse : rescore)(ctx)
  return report
}
