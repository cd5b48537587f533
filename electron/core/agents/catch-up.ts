import type { Context, LightContext } from '../context.ts'
import { Job } from '../job.ts'
import { rescore } from '../ranking/rescore.ts'
import { Lock } from '../storage/lock.ts'
import { Snapshots } from '../storage/snapshots.ts'
import { readTranscripts } from '../usage/ingest.ts'
import { readMeta, writeMeta } from '../storage/database.ts'
import { lastSerial } from '../usage/uses.ts'
import { Downloads } from '../sources/downloads.ts'

/** Well within the time that clients give a hook. What was read by then is kept. */
const MOST_WAIT_MS = 4000
const RANKED_UP_TO = 'hook_ranked_serial'

/** Stores the uses in what the agents have just written, because clients delete their transcripts after a while. */
export async function readNewUses(light: LightContext, programs: string): Promise<void> {
  const { paths } = light
  const job = new Job({ signal: AbortSignal.timeout(MOST_WAIT_MS) })
  const ctx: Context = {
    ...light,
    keys: {},
    programs,
    job,
    lock: new Lock(paths.lock),
    downloads: new Downloads(paths.downloads),
    snapshots: new Snapshots(paths.snapshots),
    author: 'hook',
    via: 'cli',
    loadLifecycle: () => Promise.reject(new Error('A hook runs no operation')),
  }
  // Whoever holds the lock is at work on the library, and the next turn will read this one too.
  await ctx.lock.holdIfFree(async () => {
    await readTranscripts(ctx)
    const serial = String(lastSerial(ctx))
    if (serial === readMeta(ctx.db, RANKED_UP_TO)) return
    await rescore(ctx)
    writeMeta(ctx.db, RANKED_UP_TO, serial)
  })
}
