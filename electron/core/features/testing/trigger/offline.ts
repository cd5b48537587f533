// The offline matcher compares words, so its disagreeing with a case usually means a paraphrase or a near miss.
// This file picks out the few disagreements that the words themselves settle.
import type { TriggerResult } from '#shared/model/testing.ts'
import { withoutExclusions } from '#core/foundation/skill-text/exclusions.ts'
import { readQuery } from '#core/services/matcher/query.ts'
import { hasUnspaced } from '#core/services/matcher/tokens.ts'
import type { Listing } from './competitors.ts'
import type { Competition } from './competition.ts'

/** A description that has this share of a prompt's words claims that prompt. */
const CLAIMS = 0.75
/** This share is enough where the description under test has none of them. */
const HAS_MOST = 0.5

const wordsOf = (text: string): number[] =>
  readQuery(text).terms.flatMap(({ kind, term }) => (kind === 'word' ? term : []))

/** The share of a prompt's words that a text has. One word alone settles nothing. */
function shareIn(text: string, prompt: string): number {
  const [known, asked] = [new Set(wordsOf(text)), wordsOf(prompt)]
  return asked.filter((word) => known.has(word)).length / Math.max(asked.length, 2)
}

const listingText = ({ name, description }: Listing): string => `${name}\n${withoutExclusions(description)}`

/** The prompt is about what the body does, and the description, in the same script, says none of it. */
const isUndescribed = (own: Listing, body: string, { query }: TriggerResult): boolean =>
  hasUnspaced(query) === hasUnspaced(own.description) &&
  shareIn(listingText(own), query) === 0 &&
  shareIn(body, query) > HAS_MOST

/** Turns each failure that comparing words cannot prove into `inconclusive`. `body` is that of the skill under test. */
export function keepProvenFailures(
  results: TriggerResult[],
  { own, competitors }: Competition,
  body: string,
): TriggerResult[] {
  const should = results.filter(({ shouldTrigger }) => shouldTrigger)
  // A sound description misses the odd paraphrase, but not nearly all of its prompts.
  const isVague =
    should.every(({ verdict }) => verdict !== 'pass') &&
    should.filter((each) => isUndescribed(own, body, each)).length > should.length / 2

  function isProven(result: TriggerResult): boolean {
    const { query, shouldTrigger, chosen } = result
    const share = shareIn(listingText(own), query)
    if (!shouldTrigger) return share >= CLAIMS
    if (own.description.trim() === '' || (isVague && isUndescribed(own, body, result))) return true
    const rival = competitors.find(({ name }) => name === chosen)
    return rival !== undefined && share === 0 && shareIn(listingText(rival), query) > HAS_MOST
  }
  return results.map((result) =>
    result.verdict === 'fail' && !isProven(result) ? { ...result, verdict: 'inconclusive' } : result,
  )
}
