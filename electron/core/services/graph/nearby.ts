import type { EvidencedEdge } from '#shared/model/graph.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { allUses, type Use } from '#core/services/usage/uses.ts'
import type { Node } from './names.ts'

const MIN_SIMILARITY = 0.5
const MIN_CONVERSATIONS = 3
/** Of the conversations of the less used skill. Two busy skills meet now and then by chance. */
const MIN_SHARE = 0.5
/** A conversation that loads more is going through the library, and says nothing of any pair. */
const MAX_SKILLS_AT_ONCE = 20

function competing(ctx: Context): EvidencedEdge[] {
  const pairs = ctx.db.all<{ from: string; to: string; similarity: number }>(
    `SELECT min(own.id, other.id) AS "from", max(own.id, other.id) AS "to", max(1 - own.uniqueness) AS similarity
     FROM sm_skills own JOIN sm_skills other ON other.uid = own.closest_uid
     WHERE 1 - own.uniqueness >= ? AND NOT own.missing AND NOT other.missing
       AND coalesce(own.project = other.project, 1)
     GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2`,
    MIN_SIMILARITY,
  )
  return pairs.map((pair) => ({ ...pair, kind: 'competes' }))
}

/** Until its transcript is read, a hook's event is known only by its turn. */
const conversationOf = ({ tool, loads: [first] }: Use): string =>
  `${tool} ${first?.transcript ?? (first?.turn || first?.id)}`

function usedTogether(ctx: Context, skills: Node[]): EvidencedEdge[] {
  const ids = new Map(skills.map(({ uid, id }) => [uid, id]))
  const uses = allUses(ctx).filter(({ loaded }) => loaded)

  const conversationsOf = new Map<string, number>()
  const pairs = new Map<string, { from: string; to: string; conversations: number }>()
  for (const own of Map.groupBy(uses, conversationOf).values()) {
    const used = [...new Set(own.flatMap(({ uid }) => ids.get(uid) ?? []))].sort()
    if (used.length > MAX_SKILLS_AT_ONCE) continue
    for (const [index, from] of used.entries()) {
      conversationsOf.set(from, (conversationsOf.get(from) ?? 0) + 1)
      for (const to of used.slice(index + 1)) {
        const conversations = (pairs.get(`${from}/${to}`)?.conversations ?? 0) + 1
        pairs.set(`${from}/${to}`, { from, to, conversations })
      }
    }
  }
  return [...pairs.values()]
    .filter(
      ({ from, to, conversations }) =>
        conversations >=
        Math.max(
          MIN_CONVERSATIONS,
          MIN_SHARE * Math.min(conversationsOf.get(from) ?? 0, conversationsOf.get(to) ?? 0),
        ),
    )
    .sort((a, b) => b.conversations - a.conversations)
    .map((pair) => ({ ...pair, kind: 'together' }))
}

/** The edges that have no direction. */
export const nearbyEdges = (ctx: Context, skills: Node[]): EvidencedEdge[] => [
  ...competing(ctx),
  ...usedTogether(ctx, skills),
]
