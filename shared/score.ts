export const SIGNALS = ['usage', 'community', 'uniqueness', 'success', 'recency'] as const
export type SignalName = (typeof SIGNALS)[number]
export type Weights = Record<SignalName, number>

interface Signal {
  /** `null` means not measured, which is different from zero. */
  raw: number | null
  norm: number
  weight: number
}
export type Signals = Record<SignalName, Signal>

export const DEFAULT_WEIGHTS: Weights = {
  usage: 0.35,
  community: 0.15,
  uniqueness: 0.2,
  success: 0.2,
  recency: 0.1,
}

export const DAY_MS = 86_400_000
export const USAGE_WINDOW_DAYS = 90
const RECENCY_HALF_LIFE_DAYS = 30
const INFERRED_OUTCOME_WEIGHT = 0.25
const INFERRED_OUTCOME_CAP = 2

/** What is known about one skill. */
export interface Evidence {
  /** `null` if only tools whose use cannot be read see the skill. */
  uses: number | null
  community: number | null
  uniqueness: number | null
  /** Weighted outcomes, from `weighOutcomes`. */
  good: number
  total: number
  lastUsed: number | null
}

/** The library-wide values that single skills are measured against. */
export interface Population {
  highestUses: number
  typicalCommunity: number
}

export interface OutcomeCounts {
  ratedGood: number
  ratedBad: number
  /** Behaviour cases, by a real agent's latest result on the live version. */
  testedGood: number
  testedBad: number
  inferredGood: number
  inferredBad: number
}

/** Inferred outcomes are capped, so that a few ratings or tests outweigh any amount of use. */
export function weighOutcomes(counts: OutcomeCounts): { good: number; total: number } {
  const inferred = counts.inferredGood + counts.inferredBad
  const weight = Math.min(INFERRED_OUTCOME_WEIGHT, INFERRED_OUTCOME_CAP / inferred)
  return {
    good: counts.ratedGood + counts.testedGood + counts.inferredGood * weight,
    total: counts.ratedGood + counts.ratedBad + counts.testedGood + counts.testedBad + inferred * weight,
  }
}

/**
 * Whether anything speaks for a skill: a use, a pin, or more good outcomes than bad. A place in any Top N needs
 * this, or a fit with the project, because among the other skills only uniqueness varies, and the score would pick
 * the strangest.
 */
export const hasEvidence = (skill: {
  pinned: boolean
  lastUsed: number | null
  success: number | null
}): boolean => skill.pinned || skill.lastUsed !== null || (skill.success ?? 0) > 0.5

/** A score, a weight or a share, from 0..1 to 0..100. */
export const points = (fraction: number): number => Math.round(fraction * 100)

export function rescaleWeights(weights: Weights): Weights {
  const sum = SIGNALS.reduce((total, name) => total + weights[name], 0)
  // Weights that already sum to 1 keep their digits, instead of picking up rounding error.
  if (Math.abs(sum - 1) < 1e-12) return weights
  const rescaled = { ...weights }
  for (const name of SIGNALS) rescaled[name] /= sum
  return rescaled
}

const communityNorm = (count: number): number => Math.min(1, Math.log10(1 + count) / 5)

function median(values: number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b)
  const low = sorted[Math.floor((sorted.length - 1) / 2)]
  const high = sorted[Math.floor(sorted.length / 2)]
  return low === undefined || high === undefined ? undefined : (low + high) / 2
}

export function populationOf(library: readonly Pick<Evidence, 'uses' | 'community'>[]): Population {
  const known = library.flatMap(({ community }) => (community === null ? [] : [communityNorm(community)]))
  return {
    highestUses: library.reduce((highest, { uses }) => Math.max(highest, uses ?? 0), 0),
    typicalCommunity: median(known) ?? 0.5,
  }
}

/** `weights` must already be rescaled. */
export function signalsOf(
  evidence: Evidence,
  population: Population,
  weights: Weights,
  now: number,
): Signals {
  const { uses, community, uniqueness, good, total, lastUsed } = evidence
  const idleDays = lastUsed === null ? null : Math.max(0, now - lastUsed) / DAY_MS
  return {
    usage: {
      raw: uses,
      norm: population.highestUses && Math.min(1, Math.log1p(uses ?? 0) / Math.log1p(population.highestUses)),
      weight: weights.usage,
    },
    community: {
      raw: community,
      norm: community === null ? population.typicalCommunity : communityNorm(community),
      weight: weights.community,
    },
    uniqueness: { raw: uniqueness, norm: uniqueness ?? 1, weight: weights.uniqueness },
    success: { raw: total ? good / total : null, norm: (good + 1) / (total + 2), weight: weights.success },
    recency: {
      raw: idleDays,
      norm: idleDays === null ? 0 : 0.5 ** (idleDays / RECENCY_HALF_LIFE_DAYS),
      weight: weights.recency,
    },
  }
}

/** Pass other (rescaled) weights to see what the score would be under them. */
export const scoreOf = (signals: Signals, weights?: Weights): number =>
  SIGNALS.reduce((sum, name) => sum + signals[name].norm * (weights?.[name] ?? signals[name].weight), 0)

export function bestFirst(a: { id: string; score: number }, b: { id: string; score: number }): number {
  return b.score - a.score || (a.id < b.id ? -1 : Number(a.id > b.id))
}
