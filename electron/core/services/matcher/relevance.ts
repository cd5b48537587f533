import type { Database } from '#core/foundation/db/database.ts'
import { numbersIn, readBucket } from './index-file.ts'
import {
  BODY_BITS,
  bucketOf,
  DESCRIPTION_BITS,
  DESCRIPTION_UNIT,
  NAME_BIT,
  PROFILE,
  SLOT_SHIFT,
  SUMMARY_BITS,
  VERY_COMMON,
  VOCABULARY_SLOT,
} from './postings.ts'
import type { Query, QueryTerm } from './query.ts'
import { UNSPACED_MARK } from './tokens.ts'

const KIND_WEIGHT = { word: 1, pair: 0.6, version: 0.5, character: 0.6 }
/** A word in the name counts as this many in the description. */
const NAME_COUNT = 2
/** The gain for a request that holds every word of the name. */
const WHOLE_NAME_BONUS = 0.2

// BM25's k1 and b. The usual lengths are fixed, so that a skill weighs the same in a library of any size.
const SUMMARY = { saturation: 2, lengthEffect: 0.5, usualWords: 35 }
const FULL_TEXT = { saturation: 2.5, lengthEffect: 0.8, usualWords: 700 }

/** The share of skills expected to hold a term, before looking, and how many skills that guess is worth. */
const PRIOR = { rare: 0.01, veryCommon: 0.2, skills: 10 }
const VERY_COMMON_DISCOUNT = 0.15

/** A short request names a subject, as a description does. A long one shares details with the body. */
const fullTextWeight = (words: number, isTranslated: boolean): number =>
  ((isTranslated ? 1.2 : 1.8) * words) / (words + 10)

interface Lookup {
  postings: number[]
  /** How many skills have the term. A card's words are in its skill's text too, so cards are not counted. */
  holders: number
  /** How many skills have the term in their name or description. */
  summaries: number
  /** From 0 to 1: how common the term is in everyday language. */
  commonness: number
}

interface WeightedTerm {
  source: QueryTerm
  postings: number[]
  summaryWeight: number
  textWeight: number
}

function lookUp(index: Database, profiles: Int32Array, term: number): Lookup {
  const bucket = readBucket(index, bucketOf(term))
  const postings: number[] = []
  const { size, isCard } = PROFILE
  let cards = 0
  let summaries = 0
  let commonness = 0
  for (let at = 0, end = bucket.length; at < end; at += 2) {
    if (bucket[at] !== term) continue
    const posting = bucket[at + 1] ?? 0
    if (posting >>> SLOT_SHIFT === VOCABULARY_SLOT) commonness = (posting & BODY_BITS) / VERY_COMMON
    else postings.push(posting)
    if (!(posting & SUMMARY_BITS)) continue
    if (profiles[(posting >>> SLOT_SHIFT) * size + isCard]) cards++
    else summaries++
  }
  return { postings, holders: postings.length - cards, summaries, commonness }
}

/** Inverse document frequency among the other skills, leaning on everyday language when those are few. */
function rarity(holders: number, skills: number, commonness: number): number {
  const expected = PRIOR.rare * (PRIOR.veryCommon / PRIOR.rare) ** commonness
  const others = Math.max(holders - 1, 0)
  return -Math.log((others + PRIOR.skills * expected) / (Math.max(skills - 1, others) + PRIOR.skills))
}

function weigh(
  source: QueryTerm,
  { postings, holders, summaries, commonness: listed }: Lookup,
  skills: number,
): WeightedTerm {
  const { kind, count, certainty } = source
  const commonness = kind === 'character' ? 1 : listed
  const weight =
    certainty * KIND_WEIGHT[kind] * (1 - VERY_COMMON_DISCOUNT * commonness) * ((2 * count) / (count + 1))
  const inTexts = rarity(holders, skills, commonness)
  const inSummaries = (inTexts + rarity(summaries, skills, commonness)) / 2
  return {
    source,
    postings,
    summaryWeight: kind === 'pair' ? 0 : weight * inSummaries,
    textWeight: weight * inTexts,
  }
}

/** How well each skill's words answer a query: BM25 over name and description, plus BM25 over all its text. */
export class Relevance {
  /** By slot. */
  readonly scores: Float64Array
  /** By slot: the part of the score that the name and description earn. */
  readonly summaryScores: Float64Array
  /** By slot: the part of the score that its one most telling term earns. */
  readonly bestTermScores: Float64Array
  /** The weight of all the query's words, found or not. */
  readonly queryWeight: number = 0
  readonly query: Query
  readonly #profiles: Int32Array
  readonly #terms: WeightedTerm[]
  readonly #nameWordsFound = new Map<number, number>()

  constructor(index: Database, query: Query) {
    const { terms, isTranslated } = (this.query = query)
    const totals = index.get<{ skills: number; profiles: Uint8Array }>('SELECT skills, profiles FROM totals')
    const skills = totals?.skills ?? 0
    this.#profiles = numbersIn(totals?.profiles)
    // Among a thousand English skills and ten Chinese ones, every Chinese word would look rare.
    const unspacedSkills = terms.some(({ unspaced }) => unspaced)
      ? lookUp(index, this.#profiles, UNSPACED_MARK).holders
      : 0
    this.#terms = terms.map((each) =>
      weigh(each, lookUp(index, this.#profiles, each.term), each.unspaced ? unspacedSkills : skills),
    )

    let words = 0
    for (const { source, summaryWeight } of this.#terms) {
      if (source.kind !== 'word') continue
      words += (2 * source.count) / (source.count + 1)
      // Half of the character pairs in Chinese straddle two words, and no skill is expected to hold those.
      // A translated word is there in both languages, and counts half in each.
      this.queryWeight += source.unspaced || source.certainty < 1 ? summaryWeight / 2 : summaryWeight
    }
    this.scores = new Float64Array(this.#profiles.length / PROFILE.size)
    this.summaryScores = new Float64Array(this.scores.length)
    this.bestTermScores = new Float64Array(this.scores.length)
    const textShare = fullTextWeight(words, isTranslated)
    for (const term of this.#terms) this.#add(term, textShare)
    for (const [slot, found] of this.#nameWordsFound) {
      const share = found / Math.max(found, this.#profiles[slot * PROFILE.size + PROFILE.nameWords] ?? 0)
      this.scores[slot] = (this.scores[slot] ?? 0) * (1 + WHOLE_NAME_BONUS * share ** 2)
    }
  }

  #add({ source, postings, summaryWeight, textWeight }: WeightedTerm, textShare: number): void {
    const { scores, bestTermScores } = this
    const profiles = this.#profiles
    const { size, bodyWords } = PROFILE
    const { saturation, lengthEffect, usualWords } = FULL_TEXT
    const weight = textShare * textWeight
    for (let at = 0, end = postings.length; at < end; at++) {
      const posting = postings[at] ?? 0
      const slot = posting >>> SLOT_SHIFT
      const length = (profiles[slot * size + bodyWords] ?? 0) / usualWords
      const before = scores[slot] ?? 0
      let count = (posting & BODY_BITS) / (1 + lengthEffect * (length - 1))
      if (posting & SUMMARY_BITS) count += this.#addSummary(source, posting, summaryWeight)
      const after = (scores[slot] = (scores[slot] ?? 0) + (weight * count) / (count + saturation))
      if (after - before > (bestTermScores[slot] ?? 0)) bestTermScores[slot] = after - before
    }
  }

  /** Returns the term's weighted count in the name and description, which are part of the full text too. */
  #addSummary({ kind }: QueryTerm, posting: number, weight: number): number {
    const slot = posting >>> SLOT_SHIFT
    // A card is running prose, in which single Chinese characters meet a request's by chance.
    if (kind === 'character' && this.isCard(slot)) return 0
    const length = (this.#profiles[slot * PROFILE.size + PROFILE.descriptionWords] ?? 0) / SUMMARY.usualWords
    let count = (posting & DESCRIPTION_BITS) / DESCRIPTION_UNIT / (1 + SUMMARY.lengthEffect * (length - 1))
    if (posting & NAME_BIT) {
      count += NAME_COUNT
      if (kind === 'word') this.#nameWordsFound.set(slot, (this.#nameWordsFound.get(slot) ?? 0) + 1)
    }
    const earned = (weight * count) / (count + SUMMARY.saturation)
    this.summaryScores[slot] = (this.summaryScores[slot] ?? 0) + earned
    this.scores[slot] = (this.scores[slot] ?? 0) + earned
    return count
  }

  isCard(slot: number): boolean {
    return Boolean(this.#profiles[slot * PROFILE.size + PROFILE.isCard])
  }

  /** Copies and translations of a skill share its name, and so do its cards. */
  haveSameName(a: number, b: number): boolean {
    return (
      this.#profiles[a * PROFILE.size + PROFILE.nameHash] ===
      this.#profiles[b * PROFILE.size + PROFILE.nameHash]
    )
  }

  /** The query's words that the skill holds, the most telling first. */
  wordsFoundIn(slot: number): QueryTerm[] {
    const found = this.#terms.flatMap(({ source, postings, summaryWeight, textWeight }) => {
      const posting = source.kind === 'word' && postings.find((each) => each >>> SLOT_SHIFT === slot)
      if (!posting) return []
      return { source, weight: textWeight + (posting & SUMMARY_BITS ? summaryWeight : 0) }
    })
    return found.sort((a, b) => b.weight - a.weight).map(({ source }) => source)
  }
}
