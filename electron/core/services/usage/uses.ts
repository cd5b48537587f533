// Reading the stored uses. Ask for no more of them than is shown: there may be hundreds of thousands.
import type { Context } from '#core/foundation/context/context.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { Attribution } from './attribution.ts'
import { countUses } from './counting.ts'
import { EVIDENCE, usesAmong, type Evidence, type TurnUse } from './turns.ts'

export interface Use extends Pick<
  TurnUse,
  'serial' | 'uid' | 'tool' | 'cwd' | 'at' | 'loaded' | 'judged' | 'typed'
> {
  /** False if it was `corrected`; or else what the agent last said of it; or else, that it loaded and the turn was not interrupted. */
  good: boolean
  /** The person corrected the agent afterwards, and has not rated this use. */
  corrected: boolean
}

export type UseWithLoads = Use & Pick<TurnUse, 'loads'>

type UseRow = Pick<Use, 'serial' | 'uid' | 'tool' | 'cwd' | 'at'> &
  Record<'loaded' | 'good' | 'judged' | 'typed' | 'corrected', Flag>

/** A rating is about the latest use before it, and speaks for that use in place of a correction. */
export const RATED_USES = `SELECT (
    SELECT serial FROM sm_uses WHERE uid = skill_uid AND at <= rating.at ORDER BY at DESC, place DESC LIMIT 1
  ) AS rated FROM sm_ratings rating WHERE rated IS NOT NULL`

/** Oldest first. `where` is SQL about `sm_uses`. */
function usesWhere(ctx: Context, where: string, ...parameters: (string | number)[]): Use[] {
  countUses(ctx)
  const sql = `SELECT serial, uid, tool, cwd, at, loaded, good, judged, typed,
    iif(troubled, serial NOT IN (${RATED_USES}), 0) AS corrected FROM sm_uses WHERE ${where} ORDER BY at, place, serial`
  return ctx.db.all<UseRow>(sql, ...parameters).map((row) => ({
    ...row,
    loaded: row.loaded === 1,
    good: row.good === 1 && row.corrected === 0,
    judged: row.judged === 1,
    typed: row.typed === 1,
    corrected: row.corrected === 1,
  }))
}

/** Oldest first. Both ends count. */
export const usesBetween = (ctx: Context, uid: string, from: number, to = Infinity): Use[] =>
  usesWhere(ctx, 'uid = ? AND at BETWEEN ? AND ?', uid, from, to)

const inClustersOf = (serials: string): string =>
  `serial IN (SELECT serial FROM sm_counted WHERE cluster IN (SELECT cluster FROM sm_counted WHERE serial IN (${serials})))`

export function withLoads(ctx: Context, uses: Use[]): UseWithLoads[] {
  if (uses.length === 0) return []
  const attribution = new Attribution(ctx)
  const sql = `${EVIDENCE} WHERE ${inClustersOf('?')}`
  const loads = new Map<number, TurnUse['loads']>()
  return uses.map((use) => {
    if (!loads.has(use.serial))
      for (const each of usesAmong(ctx.db.all<Evidence>(sql, use.serial), attribution))
        loads.set(each.serial, each.loads)
    return { ...use, loads: loads.get(use.serial) ?? [] }
  })
}

/** The uses that have a load in one of these turns or transcripts, and perhaps a few that were close to them. */
export function usesAround(
  ctx: Context,
  column: 'turn' | 'transcript',
  values: Iterable<string>,
): UseWithLoads[] {
  const where = inClustersOf(`SELECT serial FROM sm_events WHERE ${column} = ?`)
  const uses = [...new Set(values)].flatMap((value) => (value === '' ? [] : usesWhere(ctx, where, value)))
  return withLoads(ctx, [...new Map(uses.map((use) => [use.serial, use])).values()])
}

export function wasEverUsed(ctx: Context, uid: string, tool: string): boolean {
  countUses(ctx)
  return ctx.db.get('SELECT 1 FROM sm_use_totals WHERE uid = ? AND tool = ?', uid, tool) !== undefined
}

export const lastSerial = (ctx: Context): number =>
  ctx.db.get<{ serial: number | null }>('SELECT max(serial) AS serial FROM sm_events')?.serial ?? 0

/** How many uses of known skills began with an event stored after `serial`. */
export function countUsesAfter(ctx: Context, serial: number): number {
  countUses(ctx)
  const sql = 'SELECT count(*) AS uses FROM sm_uses NOT INDEXED WHERE serial > ? AND loaded'
  return ctx.db.get<{ uses: number }>(sql, serial)?.uses ?? 0
}
