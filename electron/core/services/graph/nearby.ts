import type { EvidencedEdge } from '#shared/model/graph.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { countUses } from '#core/services/usage/counting.ts'

const MIN_SIMILARITY = 0.5
const MIN_CONVERSATIONS = 3
/** Of the conversations of the less used skill. Two busy skills meet now and then by chance. */
const MIN_SHARE = 0.5

function competing(ctx: Context, uid: string | null): EvidencedEdge[] {
  const pairs = ctx.db.all<{ from: string; to: string; similarity: number }>(
    `SELECT min(own.id, other.id) AS "from", max(own.id, other.id) AS "to", max(1 - own.uniqueness) AS similarity
     FROM sm_skills own JOIN sm_skills other ON other.uid = own.closest_uid
     WHERE (@uid IS NULL OR @uid IN (own.uid, own.closest_uid))
       AND 1 - own.uniqueness >= ${MIN_SIMILARITY} AND NOT own.missing AND NOT other.missing
       AND coalesce(own.project = other.project, 1)
     GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2`,
    { uid },
  )
  return pairs.map((pair) => ({ ...pair, kind: 'competes' }))
}

const together = (which: string): string => `
  SELECT min(one.id, other.id) AS "from", max(one.id, other.id) AS "to", conversations
  FROM sm_use_pairs pair CROSS JOIN sm_skills one ON one.uid = first CROSS JOIN sm_skills other ON other.uid = second
  WHERE ${which} AND first <> second AND conversations >= ${MIN_CONVERSATIONS} AND conversations >= ${MIN_SHARE} * min(
    (SELECT conversations FROM sm_use_pairs WHERE first = pair.first AND second = pair.first),
    (SELECT conversations FROM sm_use_pairs WHERE first = pair.second AND second = pair.second))
  ORDER BY 3 DESC, 1, 2`

function usedTogether(ctx: Context, uid: string | undefined): EvidencedEdge[] {
  type Pair = { from: string; to: string; conversations: number }
  countUses(ctx)
  const pairs = uid
    ? ctx.db.all<Pair>(
        together(`(first = @uid OR (second = @uid AND conversations >= ${MIN_CONVERSATIONS}))`),
        { uid },
      )
    : ctx.db.all<Pair>(together('true'))
  return pairs.map((pair) => ({ ...pair, kind: 'together' }))
}

/** The edges that have no direction: all of them, or those of one skill. */
export const nearbyEdges = (ctx: Context, skill?: Pick<SkillRow, 'uid'>): EvidencedEdge[] => [
  ...competing(ctx, skill?.uid ?? null),
  ...usedTogether(ctx, skill?.uid),
]
