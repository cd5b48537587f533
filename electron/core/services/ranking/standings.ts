import {
  bestFirst,
  populationOf,
  rescaleWeights,
  scoreOf,
  signalsOf,
  type Evidence,
  type Signals,
} from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { derivedFrom, selectSkills } from '#core/foundation/db/select-skills.ts'
import type { SkillRow, SkillStanding } from '#core/foundation/db/rows.ts'

declare module '#core/foundation/context/context.ts' {
  interface Context {
    /** Set while a command leaves outdated uniqueness for a later one to measure, since that reads every skill. */
    deferral?: { endsIfRanked: boolean; hasRanked: boolean } | undefined
  }
}

const EVIDENCE = [
  'usage_freq',
  'community_score',
  'uniqueness',
  'outcome_good',
  'outcome_total',
  'last_used',
] as const satisfies (keyof SkillStanding)[]

export const SCORABLE = ['id', 'kind', 'missing', ...EVIDENCE] as const
type Scorable = Pick<SkillRow, (typeof SCORABLE)[number]>

/** Every skill with only what ranking reads, which takes a quarter of the time of whole rows. */
export const allScorable = (ctx: Context): readonly (Scorable & Pick<SkillRow, 'uid'>)[] =>
  selectSkills(ctx.db, ['uid', ...SCORABLE])

/** Missing skills and a vendor's built-in ones get a score, but have no effect on any other skill's. */
export const isInPopulation = (row: Pick<SkillRow, 'kind' | 'missing'>): boolean =>
  !row.missing && row.kind !== 'builtin'

export const evidenceOf = (row: Scorable): Evidence => ({
  uses: row.usage_freq,
  community: row.community_score,
  uniqueness: row.uniqueness,
  good: row.outcome_good,
  total: row.outcome_total,
  lastUsed: row.last_used,
})

const OF_POPULATION = ['kind', 'missing', 'usage_freq', 'community_score'] as const
const populationIn = (rows: readonly Pick<SkillRow, (typeof OF_POPULATION)[number]>[]) =>
  populationOf(
    rows.filter(isInPopulation).map((row) => ({ uses: row.usage_freq, community: row.community_score })),
  )

/** What every skill's signals are measured against. */
export const yardstickOf = (ctx: Context, rows: readonly Scorable[]) => ({
  weights: rescaleWeights(readSettings(ctx).weights),
  population: derivedFrom(rows, OF_POPULATION, populationIn),
})

interface Standing<Row> {
  row: Row
  id: string
  score: number
  signals: Signals
}

/** Scores by the clock and the weights of this moment. Pass every skill: each is measured against the rest. */
export function scorerFor(ctx: Context, rows: readonly Scorable[]) {
  if (ctx.deferral) ctx.deferral.hasRanked = true
  const { weights, population } = yardstickOf(ctx, rows)
  const now = ctx.now()
  return <Row extends Scorable>(row: Row): Standing<Row> => {
    const signals = signalsOf(evidenceOf(row), population, weights, now)
    return { row, id: row.id, score: scoreOf(signals), signals }
  }
}

/** Best first. Pass every skill. */
export const rankSkills = <Row extends Scorable>(ctx: Context, rows: readonly Row[]): Standing<Row>[] =>
  rows.map(scorerFor(ctx, rows)).sort(bestFirst)
