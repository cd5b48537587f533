import type { Overview } from '#shared/model/app.ts'
import { SPARKLINE_WEEKS, type UsageSummary } from '#shared/model/skill.ts'
import { DAY_MS, USAGE_WINDOW_DAYS, type OutcomeCounts } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { Attribution } from './attribution.ts'
import { withRuns } from './runs.ts'
import { allUses, type Use } from './uses.ts'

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

function addUse(tally: Tally, use: Use, now: number): void {
  tally.outcomes[use.good ? 'inferredGood' : 'inferredBad']++
  if (!use.loaded) return
  noteLastUse(tally, use.at)
  const days = Math.max(0, now - use.at) / DAY_MS
  if (days > USAGE_WINDOW_DAYS) return
  if (tally.uses++ === 0) tally.weekly = Array.from({ length: SPARKLINE_WEEKS }, () => 0)
  const week = SPARKLINE_WEEKS - 1 - Math.floor(days / 7)
  tally.weekly[week] = (tally.weekly[week] ?? 0) + 1
  tally.byTool.set(use.tool, (tally.byTool.get(use.tool) ?? 0) + 1)
  tally.typed ||= use.typed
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

/** By uid. A skill with no use, rating or test result has no entry. */
export function tallyUsage(ctx: Context): Map<string, Tally> {
  const tallies = new Map<string, Tally>()
  const tallyOf = (uid: string): Tally => {
    const tally = tallies.get(uid) ?? emptyTally()
    tallies.set(uid, tally)
    return tally
  }
  const attribution = new Attribution(ctx)
  const now = ctx.now()

  for (const use of withRuns(ctx, allUses(ctx, attribution)))
    addUse(tallyOf(attribution.current(use.uid) ?? use.uid), use, now)
  for (const { uid, at } of rememberedUses(ctx, attribution)) noteLastUse(tallyOf(uid), at)
  for (const { uid, good } of ctx.db.all<Outcome>(RATINGS))
    tallyOf(uid).outcomes[good ? 'ratedGood' : 'ratedBad']++
  for (const { uid, good } of ctx.db.all<Outcome>(TESTS))
    tallyOf(uid).outcomes[good ? 'testedGood' : 'testedBad']++
  return tallies
}

export function usageOf(ctx: Context, uid: string): UsageSummary {
  const { byTool, outcomes, typed } = tallyUsage(ctx).get(uid) ?? emptyTally()
  const tools = [...byTool].map(([tool, uses]) => ({ tool, uses }))
  return { byTool: tools.sort((a, b) => b.uses - a.uses || (a.tool < b.tool ? -1 : 1)), outcomes, typed }
}

export const observedPeriods = (ctx: Context): Overview['observed'] =>
  ctx.db.all('SELECT tool, since FROM sm_observed ORDER BY tool')

export const projectsWithUse = (ctx: Context): string[] =>
  ctx.db
    .all<{ cwd: string }>(
      `SELECT DISTINCT cwd FROM sm_events
       WHERE cwd IS NOT NULL AND kind <> 'interrupt' AND status <> 'unconfirmed' ORDER BY cwd`,
    )
    .map(({ cwd }) => cwd)
