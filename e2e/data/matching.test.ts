// Floors a little under what the matcher reaches. `npm run bench` sets the figures against the targets.
import { beforeAll, expect, test } from 'vitest'
import { CONFIDENT, DEFAULT_MIN_CONFIDENCE as LISTED } from '#shared/model/agents.ts'
import { everydayPrompts, publicPool } from '../../benchmarks/matching-data.ts'
import {
  answersFrom,
  answersFromSubLibraries,
  hitAt1,
  inSet,
  meanConfidence,
  reaching,
  recallAt5,
  shareReaching,
  shareRightAt,
  type Answer,
} from '../../benchmarks/matching-quality.ts'

const pool = publicPool()
let answers: Answer[]

beforeAll(() => {
  const metatool = publicPool('metatool')
  answers = [
    ...answersFrom(pool.skills, [
      ...pool.queries,
      ...everydayPrompts('fitting'),
      ...everydayPrompts('held-out'),
    ]),
    ...answersFrom(metatool.skills, metatool.queries),
  ]
})

test.each([
  ['task', 0.89, 0.8],
  ['keywords', 0.84, 0.77],
  ['prompt', 0.82, 0.96],
  ['zh', 0.85, 0.91],
  ['metatool', 0.5, 0.68],
])('%s keeps Hit@1 of %d and Recall@5 of %d', (set, hit, recall) => {
  expect(hitAt1(inSet(answers, set))).toBeGreaterThanOrEqual(hit)
  expect(recallAt5(inSet(answers, set))).toBeGreaterThanOrEqual(recall)
})

test('everyday prompts get nothing, while requests for a skill get a match', () => {
  for (const set of ['fitting', 'held-out'])
    expect(shareReaching(inSet(answers, set), LISTED)).toBeLessThan(0.07)
  const prompts = inSet(answers, 'prompt')
  expect(shareReaching(prompts, LISTED)).toBeGreaterThan(0.9)
  expect(shareReaching(prompts, CONFIDENT)).toBeGreaterThan(0.5)
  expect(hitAt1(reaching(prompts, CONFIDENT))).toBeGreaterThan(0.92)
})

test.each([
  [LISTED, 0.6],
  [0.6, CONFIDENT],
  [CONFIDENT, Infinity],
])('a confidence from %d to %d is not overstated on queries that it was not fitted to', (least, below) => {
  const band = reaching(inSet(answers, 'metatool'), least, below)
  expect(hitAt1(band)).toBeGreaterThan(meanConfidence(band) - 0.03)
})

test.each([1, 3, 12, 50])('confidence holds in libraries of %d', (size) => {
  const { present, absent, everyday } = answersFromSubLibraries(pool, size, 10)
  expect(shareRightAt(present, CONFIDENT)).toBeGreaterThan(0.55)
  expect(shareReaching(absent, CONFIDENT)).toBeLessThan(0.05)
  expect(shareReaching(everyday, LISTED)).toBeLessThan(0.03)
})
