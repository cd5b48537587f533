import { confidenceOf, fitOf } from './confidence.ts'
import type { Relevance } from './relevance.ts'

export interface Candidate {
  slot: number
  score: number
  /** Its score as a share of the best. */
  share: number
  /** See `fitOf`. */
  fit: number
  confidence: number
}

/** What a point of relevance is worth beside closeness in meaning, which the model reads best from a sentence. */
const WORD_WEIGHT = { sentence: 0.04, looseWords: 0.065 }
/** One word of a sentence may meet a skill by chance, as "make it flow better" meets power flow. */
const BEST_TERM_DISCOUNT = 0.7
/** Under this, a skill that shares no word with a request has nothing to do with it. */
const FAINT = 0.18

/** Most searches look no further than this many. */
const FEW = 32

const descending = (a: number, b: number): number => b - a

/** The slots that have a score, best first. Those after the first few are sorted only if they are reached. */
export function rankingOf(scores: Float64Array): Iterable<number> {
  // Score and slot in one number, since a typed array sorts without calling back.
  const slots = scores.length
  const keyOf = (score: number, slot: number): number =>
    score > 0 ? Math.ceil(score * 1e6) * slots + slot : 0
  const best: number[] = []
  let least = 0
  for (let slot = 0; slot < slots; slot++) {
    const key = keyOf(scores[slot] ?? 0, slot)
    if (key <= least || best.push(key) < 2 * FEW) continue
    best.sort(descending).length = FEW
    least = best.at(-1) ?? 0
  }
  best.sort(descending)
  let rest: Float64Array | undefined
  return {
    *[Symbol.iterator]() {
      for (const key of best) yield key % slots
      if (least === 0) return
      rest ??= scores
        .map(keyOf)
        .filter((key) => key > 0 && key < least)
        .sort()
        .reverse()
      for (const key of rest) yield key % slots
    },
  }
}

/** The raw scores are added, so that words decide a detailed request, and meaning a vague one. */
function combined({ scores, bestTermScores, query }: Relevance, closeness: Float64Array): Float64Array {
  const weight = query.isTranslated || query.isKeywords ? WORD_WEIGHT.looseWords : WORD_WEIGHT.sentence
  const discount = query.isKeywords ? 0 : BEST_TERM_DISCOUNT
  return closeness.map((close, slot) => {
    const relevance = (scores[slot] ?? 0) - discount * (bestTermScores[slot] ?? 0)
    return relevance > 0 || close >= FAINT ? Math.max(close, 0) + weight * relevance : 0
  })
}

/** Best first. Confidence is judged among all the skills, so leaving one out raises no other's. */
export function* candidates(
  relevance: Relevance,
  closeness?: Float64Array,
  among?: Set<number>,
  rank = rankingOf,
): Generator<Candidate> {
  const scores = closeness ? combined(relevance, closeness) : relevance.scores
  const ranking = rank(among ? scores.map((score, slot) => (among.has(slot) ? score : 0)) : scores)
  const [first] = ranking
  let confidence = 1
  for (const slot of ranking) {
    const rival = Iterator.from(ranking).find((other) => !relevance.haveSameName(slot, other))
    const evidence = {
      score: scores[slot] ?? 0,
      rivalScore: rival === undefined ? 0 : (scores[rival] ?? 0),
      relevance: relevance.scores[slot] ?? 0,
      inSummary: relevance.summaryScores[slot] ?? 0,
      beyondBestTerm: (relevance.scores[slot] ?? 0) - (relevance.bestTermScores[slot] ?? 0),
      queryWeight: relevance.queryWeight,
      isKeywords: relevance.query.isKeywords,
      closeness: closeness?.[slot],
    }
    confidence = Math.min(confidence, Math.round(confidenceOf(evidence) * 1000) / 1000)
    yield {
      slot,
      score: evidence.score,
      share: evidence.score / (scores[first ?? slot] ?? 1),
      fit: fitOf(evidence),
      confidence,
    }
  }
}
