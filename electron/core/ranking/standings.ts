import {
  bestFirst,
  populationOf,
  rescaleWeights,
  scoreOf,
  signalsOf,
  type Evidence,
  type Signals,
} from '#shared/score.ts'
import type { Context } from '../context.ts'
import { readSettings } from '../settings.ts'
import type { SkillRow, SkillStanding } from '../storage/rows.ts'

type Scorable = Pick<SkillRow, 'id' | 'kind' | 'missing'> & SkillStanding

/** Missing skills and a vendor's built-in ones get a score, but have no effect on any other skill's. */
export const isInPopulation = (row: Pick<SkillRow, 'kind' | 'missing'>): boolean =>
  !row.missing && row.kind !== 'builtin'

const evidenceOf = (row: SkillStanding): Evidence => ({
  uses: row.usage_freq,
  community: row.community_score,
  uniqueness: row.uniqueness,
  good: row.outcome_good,
  total: row.outcome_total,
  lastUsed: row.last_used,
})

/** Best first, by the clock and the weights of this moment. Pass every skill: each is measured against the rest. */
export function rankSkills<Row extends Scorable>(
  ctx: Context,
  rows: readonly Row[],
): { row: Row; id: string; score: number; signals: Signals }[] {
  const weights = rescaleWeights(readSettings(ctx).weights)
  const population = populationOf(rows.filter(isInPopulation).map(evidenceOf))
  const now = ctx.now()
  return rows
    .map((row) => {
      const signals = signalsOf(evidenceOf(row), population, weights, now)
      return { row, id: row.id, score: scoreOf(signals), signals }
    })
    .sort(bestFirst)
}
