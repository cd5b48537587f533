import { populationOf, scoreOf, signalsOf, weighOutcomes } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { flag, type SkillRow, type SkillStanding } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { emptyTally, tallyUsage, type Tally } from '#core/services/usage/summary.ts'
import { noteLookalikes } from './lookalikes.ts'
import { nearestNeighbours } from './neighbours.ts'
import { areStandingsOutdated, markStandings } from '#core/kernel/records/outdated-standings.ts'
import { evidenceOf, isInPopulation, rankSkills, yardstickOf } from './standings.ts'
import { MEASURES, storeScore } from '#core/kernel/records/skill-rows.ts'
import { findVariants, type Variant } from './variants.ts'

type Standing = Pick<SkillRow, 'uid' | 'id' | 'kind' | 'missing'> & SkillStanding
type Revised = Standing & { before: Standing }
/** `checksum` is that of the skill's terms, if it has any. */
type Row = Standing & { checksum: number | null }
type Uniqueness = Pick<SkillStanding, 'uniqueness' | 'closest_uid'>

const COLUMNS = `uid, id, kind, missing, score, community_score, ${MEASURES.join(', ')}`
const SELECT = `SELECT ${COLUMNS}, checksum FROM sm_skills LEFT JOIN sm_terms ON skill_uid = uid ORDER BY id, uid`

/** Measuring this many takes a few milliseconds, so it is not put off. */
const FEW_SKILLS = 100

/** Recency decays all the time, and every write makes an open window fetch again. */
const SCORE_DRIFT = 1e-4

/** A hash of everything that the stored uniqueness was computed from. */
const BASIS_KEY = 'uniqueness_basis'

function termsByUid({ db }: Context, rows: Row[]): Map<string, Uint8Array> {
  const termsOf = (uid: string) =>
    db.get<{ terms: Uint8Array }>('SELECT terms FROM sm_terms WHERE skill_uid = ?', uid)?.terms
  return new Map(rows.map(({ uid }) => [uid, termsOf(uid) ?? new Uint8Array()]))
}

async function measureUniqueness(
  ctx: Context,
  all: Row[],
  terms: Map<string, Uint8Array>,
  variants: Map<string, Variant>,
): Promise<Map<string, Uniqueness>> {
  const rows = all.filter(({ uid }) => !variants.has(uid))
  const members = rows.filter(isInPopulation)
  const ordered = [...members, ...rows.filter((row) => !isInPopulation(row))]
  const vectors = ordered.map(({ uid }) => terms.get(uid) ?? new Uint8Array())
  const nearest = await nearestNeighbours(vectors, members.length, ctx.job)
  const measured = new Map<string, Uniqueness>(
    ordered.map(({ uid }, row) => {
      const { index = -1, similarity = 0 } = nearest[row] ?? {}
      return [uid, { uniqueness: 1 - similarity, closest_uid: members[index]?.uid ?? null }]
    }),
  )
  // A variant is as unique as its original.
  for (const [uid, original] of variants)
    measured.set(uid, measured.get(original.uid) ?? { uniqueness: 1, closest_uid: null })
  return measured
}

function variantColumn(variant: Variant | undefined): Pick<SkillStanding, 'variant_of'> {
  return {
    variant_of: variant
      ? JSON.stringify({ id: variant.id, lines: variant.lines, mostly: variant.mostly })
      : null,
  }
}

function usageColumns(tally: Tally) {
  const { good, total } = weighOutcomes(tally.outcomes)
  return {
    usage_freq: tally.uses,
    weekly_uses: JSON.stringify(tally.weekly),
    typed: flag(tally.typed),
    success_rate: total > 0 ? good / total : null,
    outcome_good: good,
    outcome_total: total,
    last_used: tally.lastUsed,
  }
}

const UNUSED = usageColumns(emptyTally())

function withUsage(before: Standing, tallies: Map<string, Tally>): Revised {
  const tally = tallies.get(before.uid)
  return Object.assign({ before }, before, tally ? usageColumns(tally) : UNUSED)
}

const differs = ({ row, score }: { row: Revised; score: number }): boolean =>
  Math.abs(score - row.score) >= SCORE_DRIFT || MEASURES.some((name) => row[name] !== row.before[name])

/** Brings every skill's standing up to date, and writes only what differs. Hold the lock. */
export async function rescore(ctx: Context): Promise<void> {
  const stored = ctx.db.all<Row>(SELECT)
  if (stored.length === 0) return markStandings(ctx, 'current')

  const comparable = stored.filter(({ checksum }) => checksum !== null)
  const texts = hashOf(comparable.map((row) => `${row.uid} ${row.checksum} ${isInPopulation(row)}`).join())
  const variants = await findVariants(ctx, texts)
  const basis = hashOf([texts, ...variants.entries().map(([uid, original]) => uid + original.uid)].join())
  const basisChanged = basis !== readMeta(ctx.db, BASIS_KEY)
  // A row that was deleted and put back has lost its columns, though the basis is the same.
  const stale = basisChanged || comparable.some(({ uniqueness }) => uniqueness === null)
  const terms = stale ? termsByUid(ctx, comparable) : undefined
  const measured = terms && (await measureUniqueness(ctx, comparable, terms, variants))
  const hasNewLookalikes = terms && measured && noteLookalikes(ctx, measured, terms, variants)
  if (hasNewLookalikes && (await findVariants(ctx, texts)).size > variants.size) return rescore(ctx)

  const tallies = tallyUsage(ctx)
  const current = stored.map((before) =>
    Object.assign(
      withUsage(before, tallies),
      measured?.get(before.uid),
      variantColumn(variants.get(before.uid)),
    ),
  )
  const changed = rankSkills(ctx, current).filter(differs)
  if (changed.length === 0 && !basisChanged && !areStandingsOutdated(ctx)) return

  ctx.db.write(() => {
    for (const { row, score } of changed) storeScore(ctx.db, row, score)
    if (basisChanged) writeMeta(ctx.db, BASIS_KEY, basis)
    markStandings(ctx, 'current')
  })
}

/** Any other skill's score stays as it is while its text does, however the rest are used. */
const WITH_USE = `SELECT ${COLUMNS} FROM sm_skills
  WHERE last_used IS NOT NULL OR usage_freq > 0 OR outcome_total > 0 OR uid IN (SELECT value FROM json_each(?))`
const POPULATION = `SELECT usage_freq AS uses, community_score AS community FROM sm_skills
  WHERE (usage_freq > 0 OR community_score IS NOT NULL) AND NOT missing AND kind != 'builtin'`

/**
 * Stores what uses, ratings and tests say of these skills, or of all. It leaves uniqueness and variants for `rescore`
 * to measure when they are needed. Hold the lock.
 */
export async function rescoreUse(ctx: Context, uids?: string[]): Promise<void> {
  const { db } = ctx
  if (areStandingsOutdated(ctx) && !db.get('SELECT 1 FROM sm_skills LIMIT 1 OFFSET ?', FEW_SKILLS))
    return rescore(ctx)
  const tallies = tallyUsage(ctx, uids)
  const stored: Standing[] = uids
    ? uids.flatMap((uid) => skillByUid(ctx, uid) ?? [])
    : db.all(WITH_USE, JSON.stringify([...tallies.keys()]))
  const rows = stored.map((before) => withUsage(before, tallies))
  const population = populationOf(db.all(POPULATION))
  // Every skill's uses are measured against the highest count.
  const movesHighest = ({ usage_freq: uses, before }: (typeof rows)[number]): boolean =>
    uses !== before.usage_freq && Math.max(uses, before.usage_freq) >= population.highestUses
  if (uids && rows.some(movesHighest)) return rescoreUse(ctx)

  const { weights, population: ofRows } = yardstickOf(ctx, rows)
  if (!uids) population.highestUses = ofRows.highestUses
  const now = ctx.now()
  const changed = rows
    .map((row) => ({ row, score: scoreOf(signalsOf(evidenceOf(row), population, weights, now)) }))
    .filter(differs)
  if (changed.length > 0) db.write(() => changed.forEach(({ row, score }) => storeScore(db, row, score)))
}

/** Leaves no figure outdated that the command goes by, and does no more than that takes. Hold the lock. */
export const settleStandings = (ctx: Context): Promise<void> =>
  areStandingsOutdated(ctx) && !ctx.deferral ? rescore(ctx) : rescoreUse(ctx)
