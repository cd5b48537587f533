import { Job } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { refreshCommunity, RETRY_MS } from './refresh.ts'

/** Changes when a skill arrives from GitHub, leaves, or has its source changed. */
const SOURCES = `
  SELECT count(*) || ' ' || max(added_at) || ' ' || group_concat(DISTINCT source_url) AS stamp
  FROM sm_skills WHERE source_url LIKE '%github.com%'`

/** Keeps the community signal fresh while the app is open. It has its own queue, so that no scan waits on the web. */
export function followCommunity(context: Context): { noticeChange: () => void; stop: () => Promise<void> } {
  const stopping = new AbortController()
  const ctx = { ...context, job: new Job({ signal: stopping.signal }) }
  let queue: Promise<unknown> = Promise.resolve()
  let stamp: string | null | undefined = null

  const refresh = (): void => {
    queue = queue
      .then(() => (stopping.signal.aborted ? undefined : refreshCommunity(ctx)))
      .catch((error: unknown) => {
        if (!stopping.signal.aborted) console.error('Background community refresh failed:', error)
      })
  }
  const noticeChange = (): void => {
    const latest = ctx.db.get<{ stamp: string | null }>(SOURCES)?.stamp
    if (latest !== stamp) refresh()
    stamp = latest
  }
  noticeChange()
  const timer = setInterval(refresh, RETRY_MS)

  return {
    noticeChange,
    stop: async () => {
      clearInterval(timer)
      stopping.abort()
      await queue
    },
  }
}
