import { readFileSync, writeFileSync } from 'node:fs'
import type { Context } from '#core/foundation/context/context.ts'
import { recallBytes, rememberBytes } from '#core/foundation/context/remembered.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { indexText } from '#core/services/matcher/document.ts'
import { indexFile } from '#core/services/matcher/index-file.ts'
import { IndexWriter } from '#core/services/matcher/index-writer.ts'
import { VOCABULARY_SLOT } from '#core/services/matcher/postings.ts'
import { Tokeniser } from '#core/services/matcher/tokens.ts'
import type { Listing } from './competitors.ts'

const NAME = 'listing-index'
/** Indexing this many again at each run costs less than keeping them. */
const FEW_CHANGES = 20

/** Indexes exactly these listings in the folder `state`, starting from an earlier run's index. Returns their slots. */
export async function writeListingIndex(ctx: Context, state: string, listings: Listing[]): Promise<number[]> {
  const earlier = recallBytes(ctx, NAME)
  if (earlier) writeFileSync(indexFile({ state }), earlier)
  // The first may have the name and description of another.
  const keys = listings.map(({ name, description }, at) =>
    hashOf(JSON.stringify([name, description, at > 0])),
  )
  const wanted = new Set(keys)
  const slots = new Map<string, number>()
  let changes = 0
  const writer = new IndexWriter({ state })
  try {
    for (const { slot, uid } of writer.begin()) {
      if (wanted.has(uid)) slots.set(uid, slot)
      else {
        writer.remove(slot)
        changes++
      }
    }
    const [taken, tokeniser] = [new Set(slots.values()), new Tokeniser()]
    let slot = VOCABULARY_SLOT
    for (const [at, listing] of listings.entries()) {
      const uid = keys[at] ?? ''
      if (slots.has(uid)) continue
      await ctx.job.step('indexing', at, listings.length)
      do slot++
      while (taken.has(slot))
      writer.add({ slot, uid, fingerprint: '' }, indexText(tokeniser, slot, { ...listing, body: '' }))
      slots.set(uid, slot)
      changes++
    }
    await writer.commit(ctx.job)
  } finally {
    writer.close()
  }
  if (!earlier || changes > FEW_CHANGES) rememberBytes(ctx, NAME, readFileSync(indexFile({ state })))
  return keys.map((key) => slots.get(key) ?? 0)
}
