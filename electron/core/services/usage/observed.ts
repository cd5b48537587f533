import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import { clientsWith, type ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'

const NOTE_PERIOD = `
  INSERT INTO sm_observed VALUES (@tool, @since, @until, @gapUntil)
  ON CONFLICT (tool) DO UPDATE SET
    since = min(since, @since), until = max(until, @until), gap_until = max(gap_until, @gapUntil)
  WHERE @since < since OR @until > until`

/** Notes the times between which a client's records were read. Make one at the start of a scan. */
export function periodRecorder(
  ctx: Context,
): (client: ClientWith<'transcripts'>, since: number, until: number) => void {
  const rows = ctx.db.all<{ tool: string; until: number }>('SELECT tool, until FROM sm_observed')
  const lastRead = new Map(rows.map(({ tool, until }) => [tool, until]))
  return ({ id: tool, transcripts: { keepsDays = Infinity } }, since, until) => {
    // If the last record read is older than any that the client keeps, some may have been deleted unread.
    const keptSince = ctx.now() - keepsDays * DAY_MS
    const gapUntil = (lastRead.get(tool) ?? Infinity) < keptSince ? keptSince : 0
    ctx.db.run(NOTE_PERIOD, { tool, since, until, gapUntil })
  }
}

/** The tools in which no recorded use means no use. */
export const measuredTools = (ctx: Context): Set<string> =>
  new Set([
    ...clientsWith('transcripts').flatMap(({ id, transcripts }) => (transcripts.areOptional ? [] : id)),
    ...ctx.db.all<{ tool: string }>('SELECT tool FROM sm_observed').map(({ tool }) => tool),
  ])

interface Period {
  from: number
  /** The tool's latest record. A tool that lies idle says nothing about its skills. */
  to: number
}

/** By tool, the part of the usage window in which no use can have been missed. */
export function unbrokenPeriods(ctx: Context): Map<string, Period> {
  const rows = ctx.db.all<Period & { tool: string }>(
    'SELECT tool, max(since, gap_until, ?) AS "from", min(until, ?) AS "to" FROM sm_observed',
    ctx.now() - USAGE_WINDOW_DAYS * DAY_MS,
    ctx.now(),
  )
  return new Map(rows.map(({ tool, ...period }) => [tool, period]))
}
