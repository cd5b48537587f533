// A copy with another name and description shows only as a skill whose nearest neighbour has nearly all its words.
// Such pairs are remembered, because a variant is left out of the search for neighbours.
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { SkillStanding } from '#core/foundation/db/rows.ts'
import { COUNT_BITS } from '#core/kernel/reading/terms.ts'

const KEY = 'variant_lookalikes'
const MOST_UNIQUE = 0.6
/** A copy may lack this share of the terms, and those of a name and a description, but never more than `most`. */
const LACKING = { share: 0.08, terms: 20, most: 0.4 }

/** Pairs of uids. */
export const lookalikes = ({ db }: Context): string[][] => JSON.parse(readMeta(db, KEY) ?? '[]') as string[][]

const wordOf = (entry: number): number => entry >>> (COUNT_BITS + 5)
const bitOf = (entry: number): number => 1 << (entry >>> COUNT_BITS)

function entriesOf(terms: Uint8Array = new Uint8Array()): Int32Array {
  return new Int32Array(new Uint8Array(terms).buffer)
}

/** `marks` has a bit for every term. They are all clear before and after. */
function shareMostTerms([first, second]: (Uint8Array | undefined)[], marks: Int32Array): boolean {
  const [some, others] = [entriesOf(first), entriesOf(second)]
  const size = Math.max(some.length, others.length)
  const needed = size - Math.min(LACKING.share * size + LACKING.terms, LACKING.most * size)
  if (Math.min(some.length, others.length) < needed) return false
  let shared = 0
  for (const entry of some) marks[wordOf(entry)] = (marks[wordOf(entry)] ?? 0) | bitOf(entry)
  for (const entry of others) if ((marks[wordOf(entry)] ?? 0) & bitOf(entry)) shared++
  for (const entry of some) marks[wordOf(entry)] = 0
  return shared >= needed
}

/** Adds the pairs that a measurement shows, and drops those of skills that are gone. Returns whether any is new. */
export function noteLookalikes(
  ctx: Context,
  measured: Map<string, Pick<SkillStanding, 'uniqueness' | 'closest_uid'>>,
  terms: Map<string, Uint8Array>,
  variants: Map<string, { uid: string }>,
): boolean {
  const before = new Set(lookalikes(ctx).map((pair) => pair.join()))
  const close = [...measured].flatMap(([uid, { uniqueness, closest_uid }]) =>
    closest_uid && (uniqueness ?? 1) < MOST_UNIQUE && !variants.has(uid)
      ? [uid, closest_uid].sort().join()
      : [],
  )
  const marks = new Int32Array(wordOf(-1) + 1)
  const pairs = [...new Set([...before, ...close])]
    .map((pair) => pair.split(','))
    .filter((pair) =>
      before.has(pair.join())
        ? pair.every((uid) => measured.has(uid))
        : shareMostTerms(
            pair.map((uid) => terms.get(uid)),
            marks,
          ),
    )
  const hasNew = pairs.some((pair) => !before.has(pair.join()))
  if (hasNew || pairs.length < before.size) writeMeta(ctx.db, KEY, JSON.stringify(pairs))
  return hasNew
}
