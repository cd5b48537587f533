import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { DEFAULT_MIN_CONFIDENCE } from '#shared/model/agents.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Database } from '#core/foundation/db/database.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { candidates, rankingOf } from '#core/services/matcher/candidates.ts'
import { indexText } from '#core/services/matcher/document.ts'
import { indexFile } from '#core/services/matcher/index-file.ts'
import { IndexWriter } from '#core/services/matcher/index-writer.ts'
import { VOCABULARY_SLOT } from '#core/services/matcher/postings.ts'
import { readQuery } from '#core/services/matcher/query.ts'
import { Relevance } from '#core/services/matcher/relevance.ts'
import { Tokeniser } from '#core/services/matcher/tokens.ts'
import type { Subject } from '../common/subject.ts'
import { competitorsOf, type Listing } from './competitors.ts'

/** A skill among its competitors. */
export interface Competition {
  own: Listing
  competitors: Listing[]
  /** The competitors that share words with the text, best first. */
  nearest: (text: string) => Listing[]
  /** What the offline matcher would answer. */
  match: (text: string) => Listing | undefined
}

const FIRST_SLOT = VOCABULARY_SLOT + 1

const plainWords = (text: string): string =>
  `${text
    .toLowerCase()
    .split(/[\s_-]+/)
    .join(' ')
    .trim()} `

/** One shared word is often a passing mention, and earns little confidence. As an order, "greet the guests", it is not. */
const opensWithName = (text: string, { name }: Listing): boolean =>
  plainWords(text).startsWith(plainWords(name))

async function writeIndex(ctx: Context, state: string, listings: Listing[]): Promise<void> {
  const writer = new IndexWriter({ state })
  try {
    writer.begin()
    const tokeniser = new Tokeniser()
    for (const [at, listing] of listings.entries()) {
      await ctx.job.step('indexing', at, listings.length)
      const slot = FIRST_SLOT + at
      writer.add(
        { slot, uid: String(slot), fingerprint: '' },
        indexText(tokeniser, slot, { ...listing, body: '' }),
      )
    }
    await writer.commit(ctx.job)
  } finally {
    writer.close()
  }
}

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
    await writeIndex(ctx, state, listings)
    const opened = (index = new Database(indexFile({ state }), []))
    const dictionary = new Dictionary(ctx.programs)
    const relevance = (text: string): Relevance => new Relevance(opened, readQuery(text, dictionary))
    return await use({
      own,
      competitors,
      nearest: (text) =>
        rankingOf(relevance(text).scores).flatMap((slot) => competitors[slot - FIRST_SLOT - 1] ?? []),
      match: (text) => {
        const [best] = candidates(relevance(text))
        const listing = best && listings[best.slot - FIRST_SLOT]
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
