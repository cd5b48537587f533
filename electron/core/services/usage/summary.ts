import type { Overview } from '#shared/model/app.ts'
import { SPARKLINE_WEEKS, type UsageSummary } from '#shared/model/skill.ts'
import { DAY_MS, USAGE_WINDOW_DAYS, type OutcomeCounts } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { Attribution } from './attribution.ts'
import { countUses } from './counting.ts'
import { runsAsUses } from './runs.ts'
import { RATED_USES, type Use } from './uses.ts'

/** Outcomes and the last use cover all time; the rest covers the usage window. */
export interface Tally {
  uses: number
  byTool: Map<string, number>
  /** Oldest first; empty when there are no uses. */
  weekly: number[]
  typed: boolean
  outcomes: OutcomeCounts
  lastUsed: number | null
}

export const emptyTally = (): Tally => ({
  uses: 0,
  byTool: new Map(),
  weekly: [],
  typed: false,
  outcomes: { ratedGood: 0, ratedBad: 0, testedGood: 0, testedBad: 0, inferredGood: 0, inferredBad: 0 },
  lastUsed: null,
})

function noteLastUse(tally: Tally, at: number): void {
  tally.lastUsed = Math.max(tally.lastUsed ?? at, at)
}

const WEEK_MS = 7 * DAY_MS
const WINDOW_MS = USAGE_WINDOW_DAYS * DAY_MS

/** `age` is in whole weeks. */
function addUses(tally: Tally, tool: string, age: number, count: number): void {
  if (count === 0) return
  if (tally.uses === 0) tally.weekly = Array.from({ length: SPARKLINE_WEEKS }, () => 0)
  const week = SPARKLINE_WEEKS - 1 - age
  tally.uses += count
  tally.weekly[week] = (tally.weekly[week] ?? 0) + count
  tally.byTool.set(tool, (tally.byTool.get(tool) ?? 0) + count)
}

const addOutcome = ({ outcomes }: Tally, good: boolean, count: number): number =>
  (outcomes[good ? 'inferredGood' : 'inferredBad'] += count)

const OWN_LOADS = 'FROM sm_uses WHERE loaded AND uid = @uid AND tool = @tool'
/** Each week is one range of an index, so no use is read. */
const WEEKS = Array.from({ length: SPARKLINE_WEEKS }, (_, age) => {
  const from = (age + 1) * WEEK_MS > WINDOW_MS ? `>= @now - ${WINDOW_MS}` : `> @now - ${(age + 1) * WEEK_MS}`
  return `(SELECT count(*) ${OWN_LOADS} AND at ${from} ${age > 0 ? `AND at <= @now - ${age * WEEK_MS}` : ''})`
})
const IN_WINDOW = `SELECT json_array(${WEEKS.join()}) AS weeks,
  EXISTS (SELECT 1 ${OWN_LOADS} AND typed AND at >= @now - ${WINDOW_MS}) AS typed`

const TOTALS = `SELECT uid, tool, good, bad,
  (SELECT max(at) FROM sm_uses WHERE loaded AND uid = total.uid AND tool = total.tool) AS at FROM sm_use_totals total`
/** The uses of a skill that was given up count for its heir. */
const SOME_TOTALS = `${TOTALS} WHERE uid IN (SELECT value FROM json_each(?) UNION SELECT uid FROM sm_replaced)`
type Total = Pick<Use, 'uid' | 'tool'> & { good: number; bad: number; at: number | null }

function addTotal(ctx: Context, tally: Tally, { uid, tool, good, bad, at }: Total, now: number): void {
  addOutcome(tally, true, good)
  addOutcome(tally, false, bad)
  if (at === null) return
  noteLastUse(tally, at)
  if (at < now - WINDOW_MS) return
  const { weeks = '[]', typed } =
    ctx.db.get<{ weeks: string; typed: Flag }>(IN_WINDOW, { uid, tool, now }) ?? {}
  for (const [age, count] of (JSON.parse(weeks) as number[]).entries()) addUses(tally, tool, age, count)
  tally.typed ||= typed === 1
}

/** When each skill was last loaded in each tool. */
export function lastLoads(ctx: Context): Pick<Use, 'uid' | 'tool' | 'at'>[] {
  countUses(ctx)
  return ctx.db.all(`SELECT uid, tool, at FROM (${TOTALS}) WHERE at IS NOT NULL`)
}

/** When each tool last called each name, whether or not that means one of our skills. */
export function namesCalled(ctx: Context): { tool: string; name: string; at: number }[] {
  countUses(ctx)
  return ctx.db.all(`SELECT * FROM (
      SELECT reference ->> 'tool' AS tool, reference ->> 'name' AS name,
        (SELECT max(at) FROM sm_counted WHERE sm_counted.reference = id) AS at
      FROM sm_references WHERE reference ->> 'status' = 'ok' AND reference ->> 'kind' NOT IN ('edit', 'read')
    ) WHERE name IS NOT NULL AND at IS NOT NULL UNION ALL SELECT tool, name, at FROM sm_last_uses`)
}

/** The last uses that clients remember for longer than they keep transcripts. */
export function rememberedUses(
  ctx: Context,
  attribution = new Attribution(ctx),
): Pick<Use, 'uid' | 'tool' | 'at'>[] {
  const rows = ctx.db.all<{ tool: string; name: string; at: number }>('SELECT * FROM sm_last_uses')
  return rows.flatMap(({ tool, name, at }) => {
    const uid = attribution.byName(name, at)
    return uid === undefined ? [] : [{ uid, tool, at }]
  })
}

type Outcome = { uid: string; good: Flag }
const RATINGS = 'SELECT skill_uid AS uid, good FROM sm_ratings'
/** The tested iteration, if nothing but the skill's name or version has changed since. */
const SAME_METHOD = `SELECT max(iteration) FROM sm_iterations own WHERE own.skill_uid = uid AND own.tree_hash = tested.tree_hash
  AND iteration >= (SELECT max(iteration) FROM sm_iterations WHERE skill_uid = uid
    AND summary ->> 'code' NOT IN ('op.rename', 'op.release', 'op.releaseCanary'))`
/** Only each case's latest result for the skill as it is now counts. Older ones for an unadopted skill have no tree hash. */
const TESTS = `SELECT uid, good, max(rank) FROM (
    SELECT uid, good, case_id, iif(tested.tree_hash IN (live.tree_hash, '') AND live.entry_hash = tested.entry_hash,
      1e9 + length(tested.tree_hash), (${SAME_METHOD})) AS rank
    FROM sm_case_outcomes AS tested JOIN sm_skills AS live ON uid = skill_uid
  ) WHERE rank IS NOT NULL GROUP BY uid, case_id`

/** The totals count these as bad, though a rating has taken the place of their correction. */
const EXCUSED = `SELECT uid FROM sm_uses WHERE troubled AND good AND serial IN (${RATED_USES})`

/** By uid, for all skills or `only` for some. A skill with no use, rating or test result has no entry. */
export function tallyUsage(ctx: Context, only?: string[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>()
  const wanted = only && new Set(only)
  const isWanted = (uid: string): boolean => wanted?.has(uid) ?? true
  const tallyOf = (uid: string): Tally => {
    const tally = tallies.get(uid) ?? emptyTally()
    if (isWanted(uid)) tallies.set(uid, tally)
    return tally
  }
  countUses(ctx)
  const attribution = new Attribution(ctx)
  const now = ctx.now()

  for (const total of only
    ? ctx.db.all<Total>(SOME_TOTALS, JSON.stringify(only))
    : ctx.db.all<Total>(TOTALS)) {
    const uid = attribution.heirOf(total.uid)
    if (isWanted(uid)) addTotal(ctx, tallyOf(uid), total, now)
  }
  const { alone, overturned } = runsAsUses(ctx)
  const excused = ctx.db.all<{ uid: string }>(EXCUSED).map(({ uid }) => ({ uid, good: false }))
  for (const { uid, good } of [...excused, ...overturned]) {
    const tally = tallyOf(attribution.heirOf(uid))
    addOutcome(tally, good, -1)
    addOutcome(tally, !good, 1)
  }
  for (const { uid, tool, at, good } of alone) {
    const tally = tallyOf(attribution.heirOf(uid))
    addOutcome(tally, good, 1)
    noteLastUse(tally, at)
    if (at >= now - WINDOW_MS) addUses(tally, tool, Math.floor(Math.max(0, now - at) / WEEK_MS), 1)
  }
  for (const { uid, at } of rememberedUses(ctx, attribution)) noteLastUse(tallyOf(uid), at)
  for (const { uid, good } of ctx.db.all<Outcome>(RATINGS))
    tallyOf(uid).outcomes[good ? 'ratedGood' : 'ratedBad']++
  for (const { uid, good } of ctx.db.all<Outcome>(TESTS))
    tallyOf(uid).outcomes[good ? 'testedGood' : 'testedBad']++
  return tallies
}

export function usageOf(ctx: Context, uid: string): UsageSummary {
  const { byTool, outcomes, typed } = tallyUsage(ctx, [uid]).get(uid) ?? emptyTally()
  const tools = [...byTool].map(([tool, uses]) => ({ tool, uses }))
  return { byTool: tools.sort((a, b) => b.uses - a.uses || (a.tool < b.tool ? -1 : 1)), outcomes, typed }
}

export const observedPeriods = (ctx: Context): Overview['observed'] =>
  ctx.db.all('SELECT tool, since FROM sm_observed ORDER BY tool')

const NEXT_FOLDER = "SELECT min(cwd) FROM sm_events WHERE kind <> 'interrupt' AND status <> 'unconfirmed'"
/** It steps through the index from one folder to the next, where DISTINCT would read every event. */
const FOLDERS = `WITH RECURSIVE folders (path) AS (
    ${NEXT_FOLDER} UNION ALL SELECT (${NEXT_FOLDER} AND cwd > folders.path) FROM folders WHERE path IS NOT NULL
  ) SELECT path FROM folders WHERE path IS NOT NULL`

export const projectsWithUse = (ctx: Context): string[] =>
  ctx.db.all<{ path: string }>(FOLDERS).map(({ path }) => path)
