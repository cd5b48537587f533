import type { Message } from '#shared/messages.ts'
import type { Recovery } from '#shared/model/storage.ts'
import { readMeta, writeMeta, type Database } from '#core/foundation/db/database.ts'

const KEY = 'recovery'

/** Not `caughtUp` until the folders have been read again. */
type Note = Recovery & { caughtUp: boolean }

export const readRecovery = (db: Database): Note | null =>
  JSON.parse(readMeta(db, KEY) ?? 'null') as Note | null

/** Adds to what the person has not yet dismissed. */
export function noteRecovery(db: Database, at: number, said: Message[], caughtUp = false): void {
  const all = [...(readRecovery(db)?.said ?? []), ...said]
  const distinct = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()]
  writeMeta(db, KEY, JSON.stringify({ at, said: distinct, caughtUp } satisfies Note))
}

export function dismissRecovery(db: Database): { dismissed: boolean } {
  const dismissed = readRecovery(db) !== null
  writeMeta(db, KEY, 'null')
  return { dismissed }
}
