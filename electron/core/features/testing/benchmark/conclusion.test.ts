import { expect, test } from 'vitest'
import type { BehaviorCase } from '#shared/model/testing.ts'
import {
  chanceOfPasses,
  chanceOfWins,
  estimateAmount,
  estimateDifference,
  estimateRate,
  type Tally,
} from '#core/foundation/base/statistics.ts'
import type { Model } from '#core/services/models/model.ts'
import { seeded } from '#support/random.ts'
import { compareBlind } from './comparator.ts'
import { canConclude, conclude } from './conclusion.ts'

const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index))
const pair = (first: number, second: number, runs: number): [Tally, Tally] => [
  { passed: first, runs },
  { passed: second, runs },
]
const near = (mean: number, low: number, high: number) => ({
  mean: expect.closeTo(mean, 3),
  low: expect.closeTo(low, 3),
  high: expect.closeTo(high, 3),
})

const TRIALS = 2000

/** The share of simulated benchmarks with each outcome. `rates` are each case's true pass rates on the two sides. */
function simulate(rates: number[][], repeats: number, { judge = false, errors = 0 } = {}) {
  const random = seeded(1)
  const counts = { better: 0, worse: 0, 'no-clear-difference': 0, retire: 0, covered: 0 }
  const truth = rates.reduce((total, [first, second]) => total + first - second, 0) / rates.length
  const draw = (rate: number): Tally => {
    const runs = times(repeats, random).filter((value) => value >= errors).length
    return { runs, passed: times(runs, random).filter((value) => value < rate).length }
  }
  for (let trial = 0; trial < TRIALS; trial++) {
    const tallies = rates.map(([first, second]): [Tally, Tally] => [draw(first), draw(second)])
    // The worst judge for the error rate never ties, and owes nothing to the pass rates.
    const pairs = rates.length * repeats
    const first = times(pairs, random).filter((value) => value < 0.5).length
    const { conclusion, asGood, difference } = conclude(
      tallies,
      judge ? { first, second: pairs - first, ties: 0 } : null,
    )
    counts[conclusion]++
    if (asGood === 'shown') counts.retire++
    if (difference && difference.low <= truth && truth <= difference.high) counts.covered++
  }
  const { better, worse, retire, covered } = counts
  return {
    better: better / TRIALS,
    different: (better + worse) / TRIALS,
    retire: retire / TRIALS,
    covered: covered / TRIALS,
  }
}

test('intervals and tests give the textbook values', () => {
  const [first, second] = [estimateRate([{ passed: 56, runs: 70 }]), estimateRate([{ passed: 48, runs: 80 }])]
  expect(first && second && estimateDifference(first, second)).toEqual(near(0.2, 0.0428, 0.3422))
  expect(estimateRate([{ passed: 3, runs: 3 }])).toEqual(near(1, 0.31, 1))
  expect(estimateAmount([10, 12, 14])).toEqual(near(12, 7.0317, 16.9683))
  expect(estimateAmount([11, 12, 13, 14, 15, 16, 17, 18, 19, 20])).toEqual(near(15.5, 13.3341, 17.6659))
  expect(estimateAmount([10])).toBeNull()
  expect(chanceOfPasses([pair(3, 1, 4)])).toBeCloseTo(34 / 70)
  expect(chanceOfPasses([pair(3, 0, 3), pair(3, 0, 3)])).toBeCloseTo(2 / 400)
  expect(chanceOfWins(9, 1)).toBeCloseTo(22 / 1024)
})

test('identical versions are called different at most 5% of the time', async ({ annotate }) => {
  const rates = [
    [1, 3],
    [2, 3],
    [5, 3],
    [10, 3],
    [20, 1],
    [3, 10],
  ].flatMap(([cases, repeats]) =>
    [() => 0.5, () => 0.9, (index: number) => (index + 0.5) / cases].flatMap((rateOf) =>
      [{}, { judge: true }, { judge: true, errors: 0.2 }].map(
        (options) =>
          simulate(
            times(cases, (index) => [rateOf(index), rateOf(index)]),
            repeats,
            options,
          ).different,
      ),
    ),
  )
  await annotate(`highest of ${rates.length} designs: ${Math.max(...rates)}`)
  expect(Math.max(...rates)).toBeLessThanOrEqual(0.05)
  expect(Math.max(...rates)).toBeGreaterThan(0.01)
}, 120_000)

test.for([
  { cases: 3, repeats: 3, rates: [0.9, 0.2], least: 0.55 },
  { cases: 5, repeats: 3, rates: [0.9, 0.2], least: 0.9 },
  { cases: 5, repeats: 3, rates: [0.9, 0.5], least: 0.35 },
  { cases: 10, repeats: 3, rates: [0.9, 0.5], least: 0.8 },
  { cases: 10, repeats: 3, rates: [0.9, 0.7], least: 0.25 },
  { cases: 10, repeats: 10, rates: [0.9, 0.7], least: 0.85 },
])(
  '$cases cases by $repeats find a gain of $rates',
  async ({ cases, repeats, rates, least }, { annotate }) => {
    const found = simulate(
      times(cases, () => rates),
      repeats,
    )
    await annotate(JSON.stringify(found))
    expect(found.better).toBeGreaterThan(least)
    expect(found.covered).toBeGreaterThanOrEqual(0.95)
    expect(found.retire).toBeLessThan(0.025)
  },
)

test('one case that breaks is found among many that never fail', () => {
  expect(conclude([pair(0, 5, 5), ...times(9, () => pair(5, 5, 5))], null).conclusion).toBe('worse')
})

test('too few runs give no conclusion, and an interval that holds zero', () => {
  expect(conclude([pair(3, 0, 3)], null)).toMatchObject({
    conclusion: 'no-clear-difference',
    difference: { mean: 1, low: 0 },
  })
  expect([canConclude(1, 3, false), canConclude(1, 4, true), canConclude(2, 3, true)]).toEqual([
    false,
    true,
    true,
  ])
})

test('the comparator decides only if the pass rates do not lean the other way', () => {
  const preference = { first: 9, second: 0, ties: 0 }
  expect(
    conclude(
      times(3, () => pair(3, 3, 3)),
      preference,
    ),
  ).toMatchObject({ conclusion: 'better', byComparator: true })
  expect(
    conclude(
      times(3, () => pair(2, 3, 3)),
      preference,
    ).conclusion,
  ).toBe('no-clear-difference')
})

test('retiring takes evidence', async ({ annotate }) => {
  const asGood = (tallies: [Tally, Tally][]) => conclude(tallies, null).asGood
  expect(asGood([pair(28, 28, 28)])).toBe('too-few-runs')
  expect(asGood([pair(29, 29, 29)])).toBe('shown')
  expect(asGood(times(10, () => pair(0, 0, 5)))).toBe('no')
  expect(asGood([pair(3, 0, 3), ...times(50, () => pair(3, 3, 3))])).toBe('no')
  expect(conclude([pair(30, 30, 30)], { first: 5, second: 1, ties: 24 }).asGood).toBe('no')
  const wrongly = [3, 5, 10].flatMap((repeats) =>
    [
      [1, 0.85],
      [0.95, 0.8],
    ].map(
      (rates) =>
        simulate(
          times(10, () => rates),
          repeats,
        ).retire,
    ),
  )
  await annotate(`highest: ${Math.max(...wrongly)}`)
  expect(Math.max(...wrongly)).toBeLessThan(0.05)
})

test('the comparator sees either answer first, and a win must hold in both orders', async () => {
  const testCase = { prompt: 'Greet', expectedOutput: null, assertions: [] as string[] } as BehaviorCase
  const random = seeded(1)
  const opened: string[] = []
  const winners = async (pick: (A: string) => string) => {
    const found = new Set<string>()
    for (let round = 0; round < 40; round++) {
      const shown: string[] = []
      const ask = ({ prompt }) =>
        Promise.resolve({ winner: pick(shown[shown.push(JSON.parse(prompt).A) - 1]) })
      found.add(await compareBlind({ ask } as Model, testCase, ['good', 'bad'], random))
      opened.push(shown[0])
    }
    return [...found]
  }
  expect(await winners(() => 'A')).toEqual(['ties'])
  expect(await winners(() => 'B')).toEqual(['ties'])
  expect(await winners((A) => (A === 'good' ? 'A' : 'B'))).toEqual(['first'])
  expect(await winners((A) => (A === 'bad' ? 'A' : 'B'))).toEqual(['second'])
  expect(opened.filter((text) => text === 'good').length / opened.length).toSatisfy(
    (share: number) => share > 0.35 && share < 0.65,
  )
})
