import { expect, test } from 'vitest'
import type { Regression } from '#shared/model/optimize.ts'
import { seeded } from '#support/random.ts'
import { compareCases, REPEATS, type CaseSampler } from './compare.ts'
import { FALSE_OPENING_RATE, gainOf, opensGate } from './gate.ts'

interface World {
  cases: number
  /** The chance that a run passes, on the candidate and on the current version. */
  rates: (at: number) => [number, number]
  /** Each case's runs all go the way of its first, as with a model that repeats itself. */
  frozen?: boolean
}

function regress({ cases, rates, frozen }: World, random: () => number): Promise<Regression> {
  const ids = Array.from({ length: cases }, (_, at) => String(at))
  const draw = (id: string) =>
    rates(Number(id)).map((rate) => ({ verdict: random() < rate ? 'pass' : 'fail', error: null }))
  const fixed = ids.map(draw)
  const sample = (asked: string[]) => {
    const runs = asked.flatMap((id) => Array.from({ length: REPEATS }, () => id))
    return Promise.resolve({
      pairs: runs.map((id) => ({ id, results: frozen ? fixed[id] : draw(id) })),
      stopped: null,
    })
  }
  return regressionOf(ids, sample)
}

async function regressionOf(ids: string[], sample: CaseSampler['sample']): Promise<Regression> {
  const { notices, ...compared } = await compareCases({ ids, canGain: () => true, sample })
  const comparisons = [{ layer: 'simulated' as const, skill: 'any', ...compared }]
  return { verdict: compared.verdict, lint: [], comparisons, gain: gainOf(comparisons), notices }
}

async function sharesOf(world: World, draws = 1000) {
  const random = seeded(world.cases)
  const all: Regression[] = []
  for (let draw = 0; draw < draws; draw++) all.push(await regress(world, random))
  const share = (is: (each: Regression) => unknown) => all.filter(is).length / draws
  return { opened: share(opensGate), failed: share(({ verdict }) => verdict === 'fail') }
}

test.for([1, 3, 6, 10, 20, 40])(
  'noise on %i cases opens the gate no more often than stated',
  async (cases) => {
    const worlds: World['rates'][] = [
      ...[0.1, 0.5, 0.8, 0.95].map((rate) => (): [number, number] => [rate, rate]),
      (at) => [(at % 5) / 4, (at % 5) / 4],
    ]
    for (const rates of worlds) {
      for (const frozen of [false, true]) {
        const { opened } = await sharesOf({ cases, rates, frozen })
        expect(opened).toBeLessThanOrEqual(FALSE_OPENING_RATE)
      }
    }
  },
)

test.for([
  [6, 0.2, 0.9, 0.75],
  [10, 0.2, 0.9, 0.99],
  [10, 0.5, 0.9, 0.7],
  [20, 0.5, 0.9, 0.93],
  [20, 0.7, 0.9, 0.45],
])('on %i cases, a rise from %d to %d opens it', async ([cases, from, to, power]) => {
  const { opened } = await sharesOf({ cases, rates: () => [to, from] })
  expect(opened).toBeGreaterThanOrEqual(power)
})

test('five cases that go from never to always are not enough, six are, and one that breaks shuts it', async () => {
  const opens = async (cases: number, rates: World['rates']) =>
    opensGate(await regress({ cases, rates }, seeded(1)))
  expect(await opens(5, () => [1, 0])).toBe(false)
  expect(await opens(6, () => [1, 0])).toBe(true)
  expect(await opens(30, (at) => (at === 0 ? [0, 1] : [1, 0]))).toBe(false)
})

test('a case that is a little lower passes, and keeps the gate shut', async () => {
  const ids = Array.from({ length: 12 }, (_, at) => String(at))
  const outcome = (passes: boolean) => ({ verdict: passes ? 'pass' : 'fail', error: null })
  const runsOf = (id: string) =>
    [0, 1, 2].map((run) => ({ id, results: [outcome(id !== '0' || run > 0), outcome(id === '0')] }))
  const regression = await regressionOf(ids, (asked) =>
    Promise.resolve({ pairs: asked.flatMap(runsOf), stopped: null }),
  )
  expect([regression.verdict, regression.gain?.clear, opensGate(regression)]).toEqual(['pass', true, false])
})

const failed = async (cases: number, rates: World['rates']) => (await sharesOf({ cases, rates })).failed

test('a broken case is caught, as is a small drop in many', async () => {
  expect(await failed(10, (at) => [at === 0 ? 0.1 : 0.95, 0.95])).toBeGreaterThan(0.95)
  expect(await failed(40, (at) => [at === 0 ? 0 : 1, 1])).toBe(1)
  expect(await failed(20, () => [0.7, 0.95])).toBeGreaterThan(0.9)
})

test.for([1, 3, 10, 40])('an unchanged skill with %i flaky cases seldom fails', async (cases) => {
  for (const rate of [0.5, 0.8, 0.95]) expect(await failed(cases, () => [rate, rate])).toBeLessThan(0.05)
})
