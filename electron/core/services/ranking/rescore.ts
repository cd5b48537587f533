import { weighOutcomes } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { flag, type SkillRow, type SkillStanding } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { byUid, skillByUid } from '#core/kernel/skills/skills.ts'
import { emptyTally, tallyUsage, type Tally } from '#core/services/usage/summary.ts'
import { noteLookalikes } from './lookalikes.ts'
import { nearestNeighbours } from './neighbours.ts'
import { areStandingsOutdated, markStandings } from './outdated.ts'
import { isInPopulation, rankSkills, yardstickOf } from './standings.ts'
import { MEASURES, storeScore } from '#core/kernel/records/skill-rows.ts'
import { findVariants, type Variant } from './variants.ts'

/** `checksum` is that of the skill's terms, if it has any. */
type Row = Pick<SkillRow, 'uid' | 'id' | 'kind' | 'missing'> & SkillStanding & { checksum: number | null }
type Uniqueness = Pick<SkillStanding, 'uniqueness' | 'closest_uid'>

const COLUMNS = `uid, id, kind, missing, score, community_score, ${MEASURES.join(', ')}`
const SELECT = `SELECT ${COLUMNS}, checksum FROM sm_skills LEFT JOIN sm_terms ON skill_uid = uid ORDER BY id, uid`

/** Measuring this many takes a few milliseconds, so it is not put off. */
const FEW_SKILLS = 100

/** Recency decays all the time, and every write makes an open window fetch again. */
const SCORE_DRIFT = 1e-4

/** A hash of everything that the stored uniqueness was computed from. */
const BASIS_KEY = 'uniqueness_basis'

async function measureUniqueness(
  ctx: Context,
  all: Row[],
  variants: Map<string, Variant>,
): Promise<Map<string, Uniqueness>> {
  const rows = all.filter(({ uid }) => !variants.has(uid))
  const members = rows.filter(isInPopulation)
  const ordered = [...members, ...rows.filter((row) => !isInPopulation(row))]
  const vectors = ordered.map(
    ({ uid }) =>
      ctx.db.get<{ terms: Uint8Array }>('SELECT terms FROM sm_terms WHERE skill_uid = ?', uid)?.terms ??
      new Uint8Array(),
  )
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
  const measured = stale ? await measureUniqueness(ctx, comparable, variants) : undefined
  const hasNewLookalikes = measured && noteLookalikes(ctx, measured, variants)
  if (hasNewLookalikes && (await findVariants(ctx, texts)).size > variants.size) return rescore(ctx)

  const tallies = tallyUsage(ctx)
  const unused = usageColumns(emptyTally())
  const current = stored.map((before) => {
    const tally = tallies.get(before.uid)
    return Object.assign(
      { before },
      before,
      tally ? usageColumns(tally) : unused,
      measured?.get(before.uid),
      variantColumn(variants.get(before.uid)),
    )
  })
  const changed = rankSkills(ctx, current).filter(
    ({ row, score }) =>
      Math.abs(score - row.score) >= SCORE_DRIFT || MEASURES.some((name) => row[name] !== row.before[name]),
  )
  if (changed.length === 0 && !basisChanged && !areStandingsOutdated(ctx)) return

  ctx.db.write(() => {
    for (const { row, score } of changed) storeScore(ctx.db, row, score)
    if (basisChanged) writeMeta(ctx.db, BASIS_KEY, basis)
    markStandings(ctx, 'current')
  })
}

/** The others have no part in what skills are measured against. */
const YARDSTICK = `SELECT ${COLUMNS} FROM sm_skills WHERE usage_freq > 0 OR community_score IS NOT NULL`

/**
 * Stores what uses, ratings and tests say of these skills, or of all. What takes the whole library to work out is left
 * outdated, for `rescore` to do when it is needed. Hold the lock.
 */
export async function rescoreUse(ctx: Context, uids?: string[]): Promise<void> {
  const { db } = ctx
  if (!db.get('SELECT 1 FROM sm_skills LIMIT 1 OFFSET ?', FEW_SKILLS)) return rescore(ctx)
  const rows = uids
    ? uids.flatMap((uid) => skillByUid(ctx, uid) ?? [])
    : db.all<Omit<Row, 'checksum'>>(`SELECT ${COLUMNS} FROM sm_skills`)
  const tallies = tallyUsage(ctx)
  const unused = usageColumns(emptyTally())
  const changed = rows.flatMap((before) => {
    const tally = tallies.get(before.uid)
    const row = { ...before, ...(tally ? usageColumns(tally) : unused) }
    return MEASURES.some((name) => row[name] !== before[name]) ? row : []
  })
  if (changed.length === 0) return

  const before = db.all<Omit<Row, 'checksum'>>(YARDSTICK)
  const after = [...byUid([...before, ...changed]).values()]
  const isChanged = new Set(changed)
  db.write(() => {
    for (const { row, score } of rankSkills(ctx, after)) if (isChanged.has(row)) storeScore(db, row, score)
    const [was, is] = [before, after].map((each) => yardstickOf(ctx, each).population.highestUses)
    if (was !== is) markStandings(ctx, 'outdated')
  })
}
