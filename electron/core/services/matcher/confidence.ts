// These are logistic regressions; docs/developers/measurements.md names their data. A change to the scores needs a
// new fit, and the benchmark's reliability table shows when.

export interface Evidence {
  /** By words, or by words and meaning. */
  score: number
  /** The score of the best other skill. */
  rivalScore: number
  /** The score by words. */
  relevance: number
  /** The part of that which the name and description earn. */
  inSummary: number
  /** The part of that which is left without its best term. A passing mention of a subject leaves little. */
  beyondBestTerm: number
  /** The weight of all the request's words, found or not. */
  queryWeight: number
  isKeywords: boolean
  /** In meaning, where that was measured. */
  closeness: number | undefined
}

/** What adds to the odds. Each list of weights below is in this order. */
const featuresOf = (evidence: Evidence): number[] => [
  1,
  Math.log1p(evidence.relevance),
  Math.log1p(evidence.inSummary),
  Math.log1p(evidence.beyondBestTerm),
  Math.log1p(evidence.queryWeight),
  Number(evidence.isKeywords),
  evidence.closeness ?? 0,
]

const AMONG_FIRST_FIVE = [-4.08, 0.63, 1.49, 2.2, -0.72]
const BY_WORDS = [-1.04, 0.83, 1.99, 2.18, -2.36, 3.47]
const BY_MEANING = [-3.79, 1.09, 0.04, 1.09, -1.08, 3.13, 8.75]

/** Skills that tie share about 0.55, which is enough to be listed. */
const LEAD = { base: 0.2, byWords: 3.4, damping: 2, byMeaning: 9.5 }

const logistic = (odds: number): number => 1 / (1 + Math.exp(-odds))

const chance = (weights: number[], evidence: Evidence): number =>
  logistic(featuresOf(evidence).reduce((odds, feature, at) => odds + feature * (weights[at] ?? 0), 0))

/** By words alone: the chance that a request wants a skill, and that this one or one of the next few will do. */
export const fitOf = (evidence: Evidence): number => chance(AMONG_FIRST_FIVE, evidence)

/** The chance that the skill fits the request at all, times the chance that no other fits it better. */
export function confidenceOf(evidence: Evidence): number {
  const { score, rivalScore, closeness } = evidence
  const [weights, lead] =
    closeness === undefined
      ? [BY_WORDS, LEAD.byWords * Math.log((score + LEAD.damping) / (rivalScore + LEAD.damping))]
      : [BY_MEANING, LEAD.byMeaning * (score - rivalScore)]
  return chance(weights, evidence) * logistic(LEAD.base + lead)
}
