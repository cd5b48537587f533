import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import type { Context } from '../context.ts'
import type { Client } from './clients/client.ts'

// If the last record read is older than any that the client keeps, some may have been deleted unread.
const NOTE_PERIOD = `
  INSERT INTO sm_observed (tool, since, until) VALUES (@tool, @since, @until)
  ON CONFLICT (tool) DO UPDATE SET
    since = min(since, @since), until = max(until, @until),
    gap_until = iif(until < @keptSince AND @until > until, @keptSince, gap_until)
  WHERE @since < since OR @until > until`

/** Notes that a client's records were read from one time to another. */
export function notePeriod(ctx: Context, { tool, keepsDays }: Client, since: number, until: number): void {
  const keptSince = keepsDays === undefined ? 0 : ctx.now() - keepsDays * DAY_MS
  ctx.db.run(NOTE_PERIOD, { tool, since, until, keptSince })
}

export interface Period {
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
