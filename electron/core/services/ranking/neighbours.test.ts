import { describe, expect, test } from 'vitest'
import { Job } from '#core/foundation/base/job.ts'
import { termsOf } from '#core/kernel/reading/terms.ts'
import { nearestNeighbours, nearestToOutsiders } from './neighbours.ts'

const vector = (body: string) => termsOf({ name: '', description: '', body })
const near = (index: number, similarity: number) => ({ index, similarity: expect.closeTo(similarity, 5) })

const ENGLISH = [
  'Review the pull request. Review the tests, then review the docs.',
  'Open a pull request and describe the change.',
  'Resize the image, then compress the image.',
  'Deploy the docs',
]

// The similarities come from a plain Python TF-IDF over strings, written from docs/reference/methods.md.
describe.each([
  ['exact', true],
  ['approximate', false],
])('the %s search', (_, exact) => {
  const nearest = (texts: string[], members = texts.length) =>
    nearestNeighbours(texts.map(vector), members, new Job(), exact)

  test('measures English', async () => {
    expect(await nearest(ENGLISH)).toEqual([
      near(3, 0.287549),
      near(0, 0.235801),
      near(0, 0.210525),
      near(0, 0.287549),
    ])
  })

  test('measures Chinese by pairs of characters', async () => {
    const texts = ['代码审查：检查代码的风格', '审查代码并运行 tests', '写 tests 和文档']
    expect(await nearest(texts)).toEqual([near(1, 0.331488), near(0, 0.331488), near(1, 0.132644)])
  })

  test('lets an outsider affect nobody', async () => {
    expect(await nearest(ENGLISH, 3)).toEqual([
      near(1, 0.238075),
      near(0, 0.238075),
      near(0, 0.230201),
      near(0, 0.304902),
    ])
  })

  test('gives identical skills exactly 1, even alone, and names the first of several', async () => {
    const [text] = ENGLISH
    expect(await nearest([text, text])).toEqual([1, 0].map((index) => ({ index, similarity: 1 })))
    expect(await nearest([text, text, text])).toEqual([1, 0, 0].map((index) => ({ index, similarity: 1 })))
  })

  test('finds nothing for a lone, an unrelated or a wordless skill', async () => {
    const none = { index: -1, similarity: 0 }
    expect(await nearest([])).toEqual([])
    expect(await nearest(['alone'])).toEqual([none])
    expect(await nearest(['red', 'green', '--- 🙂'])).toEqual([none, none, none])
  })
})

test('terms ignore case, width and punctuation', () => {
  expect(vector('Code-Review, ＡＰＩ; CAFÉ!')).toEqual(vector('code review api café'))
  expect(vector('代码、审查')).toEqual(vector('代码 审查'))
  expect(vector('代码审查')).not.toEqual(vector('代码 审查'))
})

test('a long text keeps its words apart, and a count stops at its cap', () => {
  const words = Array.from({ length: 40_000 }, (_, index) => `w${index}`)
  expect(vector(words.join(' ')).length / 4).toBeGreaterThan(39_950)
  expect(vector('again '.repeat(500))).toEqual(vector('again '.repeat(63)))
})

test('above 2,000 skills, near copies are still found, with their exact similarity', async () => {
  let seed = 7
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647
  const words = (count: number) =>
    Array.from({ length: count }, () => `w${Math.floor(20_000 ** random())}`).join(' ')
  const originals = Array.from({ length: 1200 }, () => words(120))
  const vectors = [...originals, ...originals].map((text) => vector(`${text} ${words(60)}`))

  const approximate = await nearestNeighbours(vectors, 2400, new Job())
  expect(approximate.map(({ index }) => index)).toEqual(vectors.map((_, row) => (row + 1200) % 2400))
  const exact = await nearestNeighbours(vectors, 2400, new Job(), true)
  expect(approximate).toEqual(exact.map(({ index, similarity }) => near(index, similarity)))
})

test('outsiders alone get what the whole search gives them', async () => {
  const vectors = [...ENGLISH, ENGLISH[1], 'Open the pull request', 'Compress docs', 'Zeppelin'].map(vector)
  const whole = await nearestNeighbours(vectors, 5, new Job())
  expect(await nearestToOutsiders(vectors, 5, new Job())).toEqual(whole.slice(5))
})
