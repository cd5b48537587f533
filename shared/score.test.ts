import { describe, expect, test } from 'vitest'
import {
  bestFirst,
  DAY_MS,
  DEFAULT_WEIGHTS,
  populationOf,
  rescaleWeights,
  scoreOf,
  signalsOf,
  weighOutcomes,
  type Evidence,
} from './score.ts'

// Expected values were worked out by hand or in Python, from the formula in docs/reference/methods.md.

const NOW = Date.parse('2026-12-31T12:00:00Z')
const NOTHING: Evidence = { uses: 0, community: null, uniqueness: null, good: 0, total: 0, lastUsed: null }

const signals = (evidence: Partial<Evidence>, highestUses = 20) =>
  signalsOf({ ...NOTHING, ...evidence }, { highestUses, typicalCommunity: 0.5 }, DEFAULT_WEIGHTS, NOW)

describe('the score', () => {
  const known = { uses: 4, community: 999, uniqueness: 0.6, good: 3, total: 4, lastUsed: NOW - 15 * DAY_MS }

  test('adds up five weighted signals', () => {
    expect(signals(known)).toEqual({
      usage: { raw: 4, norm: expect.closeTo(0.528633947, 8), weight: 0.35 },
      community: { raw: 999, norm: expect.closeTo(0.6, 8), weight: 0.15 },
      uniqueness: { raw: 0.6, norm: 0.6, weight: 0.2 },
      success: { raw: 0.75, norm: expect.closeTo(0.666666667, 8), weight: 0.2 },
      recency: { raw: 15, norm: expect.closeTo(0.707106781, 8), weight: 0.1 },
    })
    expect(scoreOf(signals(known))).toBeCloseTo(0.599065893, 8)
  })

  test('tells "not measured" from zero', () => {
    const unknown = signals({}, 0)
    expect(Object.values(unknown).map(({ raw }) => raw)).toEqual([0, null, null, null, null])
    expect(Object.values(unknown).map(({ norm }) => norm)).toEqual([0, 0.5, 1, 0.5, 0])
    expect(scoreOf(unknown)).toBeCloseTo(0.375, 12)
    expect(signals({ community: 0 }).community).toMatchObject({ raw: 0, norm: 0 })
    expect(signals({ total: 2 }).success).toMatchObject({ raw: 0, norm: 0.25 })
  })

  test('keeps every signal at or below 1', () => {
    const { usage, community, recency } = signals({ uses: 50, community: 1e7, lastUsed: NOW + DAY_MS })
    expect([usage.norm, community.norm, recency.norm]).toEqual([1, 1, 1])
  })

  test('halves recency every 30 days', () => {
    const norms = [0, 30, 90].map((days) => signals({ lastUsed: NOW - days * DAY_MS }).recency.norm)
    expect(norms).toEqual([1, 0.5, 0.125])
  })

  test('rescales weights to sum to 1', () => {
    const weights = rescaleWeights({ usage: 0, community: 0, uniqueness: 6, success: 2, recency: 0 })
    expect(weights).toEqual({ usage: 0, community: 0, uniqueness: 0.75, success: 0.25, recency: 0 })
    expect(scoreOf(signals(known), weights)).toBeCloseTo(0.616666667, 8)
  })

  test('breaks ties by id', () => {
    const skills = Object.entries({ b: 0.5, c: 0.9, a: 0.5 }).map(([id, score]) => ({ id, score }))
    expect(skills.sort(bestFirst).map(({ id }) => id)).toEqual(['c', 'a', 'b'])
  })
})

test.each([
  { counts: [null, null], typical: 0.5 },
  { counts: [9, null, 99_999, 99], typical: 0.4 },
  { counts: [9, 999], typical: 0.4 },
])('an unknown community among $counts counts as $typical', ({ counts, typical }) => {
  expect(populationOf(counts.map((community, uses) => ({ uses, community })))).toEqual({
    highestUses: counts.length - 1,
    typicalCommunity: expect.closeTo(typical, 12),
  })
})

test.each([
  { rated: [0, 0], inferred: [0, 0], good: 0, total: 0 },
  { rated: [2, 1], inferred: [0, 0], good: 2, total: 3 },
  { rated: [0, 0], inferred: [3, 1], good: 0.75, total: 1 },
  { rated: [0, 0], inferred: [8, 0], good: 2, total: 2 },
  { rated: [0, 3], inferred: [75, 25], good: 1.5, total: 5 },
])('ratings $rated and uses $inferred weigh $good of $total', ({ rated, inferred, good, total }) => {
  const [ratedGood, ratedBad, inferredGood, inferredBad] = [...rated, ...inferred]
  const counts = { ratedGood, ratedBad, testedGood: 0, testedBad: 0, inferredGood, inferredBad }
  expect(weighOutcomes(counts)).toEqual({ good, total })
  expect(weighOutcomes({ ...counts, testedGood: 2, testedBad: 1 })).toEqual({
    good: good + 2,
    total: total + 3,
  })
})
