import { hasVectorsToFill } from '#core/services/meaning/fill.ts'
import { vectorFileStamp } from '#core/services/meaning/vectors.ts'
import type { Core } from './core.ts'

/** Also how long a launch is left in peace, and how often the window hears of new vectors. */
const POLL_MS = 4000

/**
 * Gives new and changed skills their vectors for as long as the app or the MCP server runs, and calls `onChange` when
 * any process has changed the model or the vectors. The function that it returns stops it without waiting.
 */
export function followVectors(core: Core, onChange?: () => void): () => void {
  const ctx = core.context
  const stopping = new AbortController()
  const look = (): string => `${ctx.embedder.isAvailable} ${vectorFileStamp(ctx)}`
  let seen = look()
  let isFilling = false

  const poll = async (): Promise<void> => {
    if (seen !== (seen = look())) onChange?.()
    if (isFilling || ctx.db.isInDoubt || !hasVectorsToFill(ctx)) return
    isFilling = true
    try {
      await core.call('embeddings.fill', { pace: 'background' }, { signal: stopping.signal })
    } finally {
      isFilling = false
    }
  }
  const timer = setInterval(() => {
    poll().catch((error: unknown) => {
      if (!stopping.signal.aborted) console.error('Background embedding failed:', error)
    })
  }, POLL_MS).unref()

  return () => {
    clearInterval(timer)
    stopping.abort()
  }
}
