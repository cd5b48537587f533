import { DAY_MS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { isInside } from '#core/foundation/disk/locate.ts'
import { orSkip, transcriptAt, transcriptRoots } from '#core/services/usage/ingest.ts'
import { writeFindings, type Progress } from './findings.ts'

const MOST = { transcripts: 3000, bytes: 1e9 }
const DAYS_IN_A_SCAN = 30
/** A scan reads this much even if its time is up, so that each one gets further. */
const LEAST_BYTES = 200_000

// A scan has listed them.
const LATEST = `SELECT path, size, changed_at, active_at AS until
  FROM sm_transcripts WHERE path GLOB '*.jsonl*' ORDER BY active_at DESC, path LIMIT ?`
type Listed = Pick<Progress, 'path' | 'size' | 'changed_at'> & { until: number }

function forgetOthers(file: Database, paths: string[]): void {
  file.write(() => {
    for (const path of paths)
      for (const table of ['transcripts', 'findings']) file.run(`DELETE FROM ${table} WHERE path = ?`, path)
  })
}

/** Reads what is new, newest first. Returns the number of transcripts that it read. */
async function search(ctx: Context, since: number, deadline: number): Promise<number> {
  const listed = ctx.db.all<Listed>(LATEST, MOST.transcripts)
  let [read, bytes] = [0, 0]
  if (listed.length === 0) return read
  const hasTime = (): boolean => bytes < LEAST_BYTES || (bytes < MOST.bytes && performance.now() < deadline)

  await writeFindings(ctx, { waits: deadline === Infinity }, async (file) => {
    // Asked under the lock, so that nothing is written after the setting has made us forget.
    if (!readSettings(ctx).readPrompts) return
    const rows = file.all<Omit<Progress, 'seal'>>('SELECT path, size, changed_at, read_to FROM transcripts')
    const known = new Map(rows.map((row) => [row.path, row]))
    const present = new Set(listed.map(({ path }) => path))
    const gone = [...known.keys()].filter((path) => !present.has(path))
    if (gone.length > 0) forgetOthers(file, gone)

    const roots = transcriptRoots(ctx)
    for (const { path, size, changed_at, until } of listed) {
      if (until < since || !hasTime()) break
      const before = known.get(path)
      if (before?.read_to === size && before.changed_at === changed_at) continue
      const { searchNextPart } = await import('./search-part.ts')
      // The scan reports a transcript that cannot be read.
      await orSkip(path, [], async () => {
        const transcript = await transcriptAt(ctx, path)
        const client = roots.find(({ folder }) => isInside(path, folder))?.client
        if (!transcript || !client) return
        read++
        for (let isDone = false; !isDone && hasTime();) {
          const part = await searchNextPart(ctx, file, client, transcript)
          bytes += part.bytes
          isDone = part.isLast
        }
      })
    }
  })
  return read
}

/** For a scan. `deadline` is a time of `performance.now()`. */
export const searchUntil = (ctx: Context, deadline: number): Promise<number> =>
  search(ctx, ctx.now() - DAYS_IN_A_SCAN * DAY_MS, deadline)

export const searchEverything = (ctx: Context): Promise<number> => search(ctx, 0, Infinity)
