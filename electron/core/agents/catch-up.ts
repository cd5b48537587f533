import { spawn } from 'node:child_process'
import { join } from 'node:path'
import type { Context, LightContext } from '../context.ts'
import { Job } from '../job.ts'
import { rescore } from '../ranking/rescore.ts'
import { Lock } from '../storage/lock.ts'
import { Snapshots } from '../storage/snapshots.ts'
import { readTranscripts } from '../usage/ingest.ts'
import { isScanDue, markScanned } from './scan-clock.ts'

/** Well within the time that clients give a hook. What was read by then is kept. */
const MOST_WAIT_MS = 4000

/** Starts a full scan that the agent does not wait for, unless there has been one lately. */
export function scanInBackground(ctx: LightContext, programs: string): void {
  if (!isScanDue(ctx)) return
  markScanned(ctx)
  const options = { detached: true, stdio: 'ignore', windowsHide: true, cwd: ctx.paths.root } as const
  spawn(process.execPath, [join(programs, 'cli.cjs'), 'scan'], options)
    .on('error', () => {})
    .unref()
}

/** Stores the uses in what the agents have just written, because clients delete their transcripts after a while. */
export async function readNewUses(light: LightContext, programs: string): Promise<void> {
  const { paths } = light
  const job = new Job({ signal: AbortSignal.timeout(MOST_WAIT_MS) })
  const ctx: Context = {
    ...light,
    programs,
    job,
    lock: new Lock(paths.lock),
    snapshots: new Snapshots(paths.snapshots),
    author: 'hook',
    via: 'cli',
  }
  await ctx.lock.hold(job, async () => {
    await readTranscripts(ctx)
    await rescore(ctx)
  })
}
