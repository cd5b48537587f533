import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { DEFAULT_MIN_CONFIDENCE } from '#shared/model/agents.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Database } from '#core/foundation/db/database.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { candidates, rankingOf } from '#core/services/matcher/candidates.ts'
import { indexFile } from '#core/services/matcher/index-file.ts'
import { readQuery } from '#core/services/matcher/query.ts'
import { Relevance } from '#core/services/matcher/relevance.ts'
import type { Subject } from '../common/subject.ts'
import { competitorsOf, type Listing } from './competitors.ts'
import { writeListingIndex } from './listing-index.ts'

/** A skill among its competitors. */
export interface Competition {
  own: Listing
  competitors: Listing[]
  /** The competitors that share words with the text, best first. */
  nearest: (text: string) => Listing[]
  /** What the offline matcher would answer. */
  match: (text: string) => Listing | undefined
}

const plainWords = (text: string): string =>
  `${text
    .toLowerCase()
    .split(/[\s_-]+/)
    .join(' ')
    .trim()} `

/** One shared word is often a passing mention, and earns little confidence. As an order, "greet the guests", it is not. */
const opensWithName = (text: string, { name }: Listing): boolean =>
  plainWords(text).startsWith(plainWords(name))

/**
 * The library's index cannot be used: it lacks a plain folder and its siblings, and it holds bodies, which would
 * hide a poor description. So this builds one that lasts as long as `use` does.
 */
export async function withCompetition<Result>(
  ctx: Context,
  subject: Subject,
  use: (competition: Competition) => Result | Promise<Result>,
  /** Another version's listing, to put in the skill's place. */
  { name, description }: Listing = subject.document,
): Promise<Result> {
  const own = { name, description }
  const competitors = await competitorsOf(ctx, subject)
  const listings = [own, ...competitors]
  const state = mkdtempSync(join(ctx.paths.state, 'trigger-'))
  let index: Database | undefined
  try {
    const slots = await writeListingIndex(ctx, state, listings)
    const bySlot = new Map(slots.map((slot, at) => [slot, listings[at]]))
    // Ties go by the order of the listings, because slots depend on earlier runs.
    const rank = (scores: Float64Array): number[] =>
      Array.from(rankingOf(Float64Array.from(slots, (slot) => scores[slot] ?? 0)), (at) => slots[at] ?? 0)
    const opened = (index = new Database(indexFile({ state }), []))
    const dictionary = new Dictionary(ctx.programs)
    const relevance = (text: string): Relevance => new Relevance(opened, readQuery(text, dictionary))
    return await use({
      own,
      competitors,
      nearest: (text) =>
        rank(relevance(text).scores).flatMap((slot) => (slot !== slots[0] && bySlot.get(slot)) || []),
      match: (text) => {
        const [best] = candidates(relevance(text), undefined, undefined, rank)
        const listing = best && bySlot.get(best.slot)
        if (!listing) return undefined
        return best.confidence >= DEFAULT_MIN_CONFIDENCE || opensWithName(text, listing) ? listing : undefined
      },
    })
  } finally {
    index?.close()
    remove(state)
  }
}

export const nearestToOwn = ({ own, nearest }: Competition): Listing[] =>
  nearest(`${own.name}\n${own.description}`)
