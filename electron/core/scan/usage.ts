import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '../context.ts'
import { rescanFound } from '../library/found.ts'
import { rescore } from '../ranking/rescore.ts'
import { noticeProjects } from '../tools/projects.ts'
import { readTranscripts } from '../usage/ingest.ts'

/** Reads what is new in the agents' transcripts, and rescores. Call under the lock. */
export async function refreshUsage(
  ctx: Context,
): Promise<Pick<ScanReport, 'transcriptsRead' | 'newUses' | 'skipped'>> {
  const report = await readTranscripts(ctx)
  if (report.transcriptsRead > 0 && noticeProjects(ctx) > 0) await rescanFound(ctx)
  await rescore(ctx)
  return report
}
