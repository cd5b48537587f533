import { Job } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { refreshCommunity, RETRY_MS } from './refresh.ts'

/** Changes when a skill arrives from GitHub, leaves, or has its source changed. */
const SOURCES = `
  SELECT count(*) || ' ' || max(added_at) || ' ' || group_concat(DISTINCT source_url) AS stamp
  FROM sm_skills WHERE source_url LIKE '%github.com%'`

/** Also how long a launch is left in peace. */
const ERRANDS_POLL_MS = 10_000

/** Work that uses the network, and returns at once unless it is due. */
export type Errand = (signal: AbortSignal) => Promise<unknown>

/**
 * Keeps the community signal fresh while the app is open, and runs the other `errands`. They have their own queue, so
 * that no scan waits on the web.
 */
export function followWeb(
  context: Context,
  errands: Errand[],
): { noticeChange: () => void; stop: () => Promise<void> } {
  const stopping = new AbortController()
  const waiting = new Set<Errand>()
  let queue: Promise<unknown> = Promise.resolve()
  let stamp: string | null | undefined = null

  const enqueue = (errand: Errand): void => {
    if (waiting.has(errand)) return
    waiting.add(errand)
    queue = queue
      .then(() => waiting.delete(errand) && !stopping.signal.aborted && errand(stopping.signal))
      .catch((error: unknown) => {
        if (!stopping.signal.aborted) console.error('Background work on the web failed:', error)
      })
  }
  const refresh: Errand = (signal) => refreshCommunity({ ...context, job: new Job({ signal }) })
  const noticeChange = (): void => {
    const latest = context.db.get<{ stamp: string | null }>(SOURCES)?.stamp
    if (latest !== stamp) enqueue(refresh)
    stamp = latest
  }
  noticeChange()
  const timers = [
    setInterval(enqueue, RETRY_MS, refresh),
    setInterval(() => errands.forEach(enqueue), ERRANDS_POLL_MS),
  ]

  return {
    noticeChange,
    stop: async () => {
      for (const timer of timers) clearInterval(timer)
      stopping.abort()
      await queue
    },
  }
}
