// A copy with another name and description shows only as a skill whose nearest neighbour has nearly all its words.
// Such pairs are remembered, because a variant is left out of the search for neighbours.
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { SkillStanding } from '#core/foundation/db/rows.ts'
import { COUNT_BITS } from '#core/kernel/reading/terms.ts'

const KEY = 'variant_lookalikes'
const MOST_UNIQUE = 0.6
const SHARED_TERMS = 0.6

/** Pairs of uids. */
export const lookalikes = ({ db }: Context): string[][] => JSON.parse(readMeta(db, KEY) ?? '[]') as string[][]

function termsIn({ db }: Context, uid: string): Set<number> {
  const sql = 'SELECT terms FROM sm_terms JOIN sm_skills ON uid = skill_uid WHERE uid = ?'
  const bytes = new Uint8Array(db.get<{ terms: Uint8Array }>(sql, uid)?.terms ?? [])
  return new Set(new Int32Array(bytes.buffer).map((entry) => entry >>> COUNT_BITS))
}

function shareMostTerms(ctx: Context, [first = '', second = '']: string[]): boolean {
  const [some, others] = [termsIn(ctx, first), termsIn(ctx, second)]
  return some.intersection(others).size > SHARED_TERMS * Math.max(some.size, others.size)
}

/** Adds the pairs that a measurement shows, and drops those that no longer hold. Returns whether any is new. */
export function noteLookalikes(
  ctx: Context,
  measured: Map<string, Pick<SkillStanding, 'uniqueness' | 'closest_uid'>>,
  variants: Map<string, { uid: string }>,
): boolean {
  const before = new Set(lookalikes(ctx).map((pair) => pair.join()))
  const close = [...measured].flatMap(([uid, { uniqueness, closest_uid }]) =>
    closest_uid && (uniqueness ?? 1) < MOST_UNIQUE && !variants.has(uid)
      ? [uid, closest_uid].sort().join()
      : [],
  )
  const pairs = [...new Set([...before, ...close])]
    .map((pair) => pair.split(','))
    .filter((pair) => shareMostTerms(ctx, pair))
  const hasNew = pairs.some((pair) => !before.has(pair.join()))
  if (hasNew || pairs.length < before.size) writeMeta(ctx.db, KEY, JSON.stringify(pairs))
  return hasNew
}
