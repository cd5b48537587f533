export interface Evidence {
  score: number
  /** The part of the score that the name and description earn. */
  summaryScore: number
  /** The score of the best other skill. */
  rivalScore: number
  /** The weight of all the request's words, found or not. */
  queryWeight: number
}

// Fitted by logistic regression, with LEAD held fixed. docs/developers/measurements.md names the data.
// A change to the scores needs a new fit; the benchmark's reliability table shows when.
const FIT = { base: -2.42, score: 4.65, summaryScore: 1.39, queryWeight: -2.83 }

/** Skills that tie share about 0.55: enough to be listed, and too little to be suggested unasked. */
const LEAD = { base: 0.2, slope: 3, damping: 2 }

const logistic = (odds: number): number => 1 / (1 + Math.exp(-odds))

/** The chance that the skill fits the request at all, times the chance that no other fits it better. */
export function confidenceOf({ score, summaryScore, rivalScore, queryWeight }: Evidence): number {
  const fit =
    FIT.base +
    FIT.score * Math.log1p(score) +
    FIT.summaryScore * Math.log1p(summaryScore) +
    FIT.queryWeight * Math.log1p(queryWeight)
  const lead = LEAD.base + LEAD.slope * Math.log((score + LEAD.damping) / (rivalScore + LEAD.damping))
  return logistic(fit) * logistic(lead)
}
