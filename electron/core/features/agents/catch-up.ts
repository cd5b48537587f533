import { Job } from '#core/foundation/base/job.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import { Snapshots } from '#core/foundation/db/snapshots.ts'
import { Downloads } from '#core/foundation/disk/downloads.ts'
import { Embedder } from '#core/foundation/embeddings/embedder.ts'
import { rescoreUse } from '#core/services/ranking/rescore.ts'
import { readTranscripts } from '#core/services/usage/ingest.ts'
import { lastSerial } from '#core/services/usage/uses.ts'

/** Well within the time that clients give a hook. What was read by then is kept. */
const MOST_WAIT_MS = 4000
const RANKED_UP_TO = 'hook_ranked_serial'

/** Stores the uses in what the agents have just written, because clients delete their transcripts after a while. */
export async function readNewUses(light: LightContext, programs: string, transcript?: string): Promise<void> {
  const { paths } = light
  const job = new Job({ signal: AbortSignal.timeout(MOST_WAIT_MS) })
  const ctx: Context = {
    ...light,
    keys: {},
    programs,
    job,
    lock: new Lock(paths.lock),
    downloads: new Downloads(paths.downloads),
    embedder: new Embedder(light.env, paths, programs),
    snapshots: new Snapshots(paths.snapshots),
    author: 'hook',
    via: 'cli',
    loadLifecycle: () => Promise.reject(new Error('A hook runs no operation')),
  }
  // Whoever holds the lock is at work on the library, and the next turn will read this one too.
  await ctx.lock.holdIfFree(async () => {
    await readTranscripts(ctx, { named: transcript ? [transcript] : [] })
    const serial = String(lastSerial(ctx))
    if (serial === readMeta(ctx.db, RANKED_UP_TO)) return
    await rescoreUse(ctx)
    writeMeta(ctx.db, RANKED_UP_TO, serial)
  })
}
