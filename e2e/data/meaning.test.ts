// The targets, on the half of our own sets that nothing was tuned on. One library serves all, since it takes a minute.
import { beforeAll, expect, test } from 'vitest'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { heldOut, OWN_SETS, publicPool } from '../../benchmarks/matching-data.ts'
import {
  hitAt1,
  inSet,
  PoolLibrary,
  recallAt5,
  shareReaching,
  type Answer,
} from '../../benchmarks/matching-quality.ts'

let library: PoolLibrary
let answers: Answer[]

beforeAll(() => {
  library = new PoolLibrary(publicPool().skills)
  answers = library.answers(OWN_SETS.flatMap(heldOut), WITH_MODEL)
  return () => library.remove()
}, 900_000)

test.each([
  ['tasks', 0.65, 0.92],
  ['paraphrases', 0.4, 0.7],
  ['chinese-for-english', 0.65, 0.8],
  ['chinese-for-chinese', 0.87, 0.93],
])('%s: the right skill is first for %d, and in the top five for %d', (set, first, five) => {
  expect(hitAt1(inSet(answers, set))).toBeGreaterThanOrEqual(first)
  expect(recallAt5(inSet(answers, set))).toBeGreaterThanOrEqual(five)
})

test('the hook offers the right skill for tasks, and keeps quiet for chatter', () => {
  expect(recallAt5(library.offers(heldOut('tasks')))).toBeGreaterThanOrEqual(0.75)
  expect(shareReaching(library.offers(heldOut('chatter')), 1)).toBeLessThanOrEqual(0.1)
})
