import { sep } from 'node:path'
import type { Listing } from '#core/foundation/clients/common/listing.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { writeMeta } from '#core/foundation/db/database.ts'
import { isReadable } from '#core/foundation/disk/locate.ts'
import { parseFields, time } from '#core/foundation/transcripts/json.ts'
import { CHUNK_BYTES, fileAt, OpenTranscript } from '#core/foundation/transcripts/transcript-files.ts'
import { measuredKey, measuredList, type MeasuredList } from '#core/kernel/tools/client-settings.ts'

const MOST_TRIED = 3

/** A client writes the list as a conversation starts, so only the start of the file is read. */
function listIn(
  path: string,
  { needle, read }: NonNullable<Listing['inTranscript']>,
): MeasuredList | undefined {
  const file = isReadable(path) && fileAt(path)
  if (!file) return undefined
  const open = new OpenTranscript(file)
  try {
    const [start] = open.chunks(0, Buffer.allocUnsafe(CHUNK_BYTES))
    const found = start?.indexOf(needle) ?? -1
    if (!start || found < 0) return undefined
    const record = parseFields(start.subarray(start.lastIndexOf('\n', found) + 1, start.indexOf('\n', found)))
    const [sent, at] = [read(record), time(record.timestamp)]
    return sent && at ? { ...sent, at, transcript: path } : undefined
  } finally {
    open.close()
  }
}

/** Keeps the size of the list in each client's newest transcript that has one. */
export function measureLists(ctx: Context): void {
  for (const { id, listing, transcripts } of clientsWith('listing')) {
    if (!listing.inTranscript) continue
    const [folder] = transcripts?.folders(ctx) ?? []
    const known = measuredList(ctx, id)
    const newest = ctx.db.all<{ path: string }>(
      `SELECT path FROM sm_transcripts WHERE path > @start AND path < @start || char(1114111) AND path NOT LIKE '%subagents%' AND json_valid(session)
        ORDER BY session ->> 'since' DESC LIMIT ${MOST_TRIED}`,
      { start: `${folder}${sep}` },
    )
    for (const { path } of newest) {
      if (path === known?.transcript) break
      const measured = listIn(path, listing.inTranscript)
      if (!measured) continue
      if (measured.at > (known?.at ?? 0)) writeMeta(ctx.db, measuredKey(id), JSON.stringify(measured))
      break
    }
  }
}
