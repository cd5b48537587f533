import { expect, test } from 'vitest'
import { compare, type Outcome } from './compare.ts'

const uses = (count: number, version: Outcome['version'], decidedBy: Outcome['decidedBy'], good: boolean) =>
  Array.from({ length: count }, () => ({ version, decidedBy, good }))

test('a version that nobody rated does not win on the bad ratings of the other', () => {
  const unrated = [...uses(20, 'candidate', 'finished', true), ...uses(10, 'current', 'finished', true)]
  const badRatings = uses(10, 'current', 'rating', false)
  expect(compare([...unrated, ...badRatings]).conclusion).toBe('unrated')
  expect(compare([...unrated, ...badRatings, ...uses(2, 'candidate', 'rating', true)]).conclusion).toBe(
    'better',
  )
  expect(compare([...unrated, ...uses(10, 'current', 'interrupted', false)]).conclusion).toBe('better')
})
