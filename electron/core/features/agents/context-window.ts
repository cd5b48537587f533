import { findClient } from '#core/foundation/clients/registry.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'

/** The hook at a conversation's start is not told the context window, so it uses the last one that a hook saw. */
export function rememberContextWindow({ db }: LightContext, tool: string, payload: Fields): void {
  const window = findClient(tool)?.listing?.contextWindow
  const size = window?.in(payload)
  if (window && typeof size === 'number' && readMeta(db, window.key) !== String(size))
    writeMeta(db, window.key, String(size))
}
