import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '../context.ts'
import { rescanFound } from '../library/found.ts'
import { rescore } from '../ranking/rescore.ts'
import { readTranscripts } from '../usage/ingest.ts'
import { noticeProjects } from '../usage/notice-projects.ts'
import { rescanLibrary, type SyncReport } from '../library/rescan.ts'
import type { Depth } from '../library/reading.ts'

/** Reads what is new in the agents' transcripts, and rescores. Call under the lock. */
export async function refreshUsage(
  ctx: Context,
): Promise<Pick<ScanReport, 'transcriptsRead' | 'newUses' | 'skipped'>> {
  const report = await readTranscripts(ctx)
  if (report.transcriptsRead > 0 && noticeProjects(ctx) > 0) await rescanFound(ctx)
  await rescore(ctx)
  return report
}

/** Brings the database up to date with the folders, and rescores if a skill changed. Call under the lock. */
export async function refreshLibrary(ctx: Context, depth: Depth): Promise<SyncReport> {
  const report = await rescanLibrary(ctx, depth)
  if (report.changedSkills > 0) await rescore(ctx)
  return report
}
