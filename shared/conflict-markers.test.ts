import { expect, test } from 'vitest'
import { countOverlaps, firstOverlap, settleFirstOverlap } from './conflict-markers.ts'

const overlap = (mine: string, theirs: string) => `<<<<<<< mine\n${mine}=======\n${theirs}>>>>>>> theirs\n`

test('overlaps are settled one at a time, and their text is kept as it is', () => {
  const text = `top\n${overlap('$& a\n', 'b\n')}middle\n${overlap('', 'd\n')}`
  expect([countOverlaps(text), firstOverlap(text)]).toEqual([2, 4])
  const once = settleFirstOverlap(text, 'both')
  expect(countOverlaps(once)).toBe(1)
  expect(settleFirstOverlap(once, 'mine')).toBe('top\n$& a\nb\nmiddle\n')
  expect(settleFirstOverlap(once, 'theirs')).toBe('top\n$& a\nb\nmiddle\nd\n')
})

test('a stray marker still counts, and an underlined heading does not', () => {
  expect(countOverlaps('kept\n>>>>>>> theirs\n')).toBe(1)
  expect(firstOverlap('kept\n>>>>>>> theirs\n')).toBeUndefined()
  expect(countOverlaps('Heading\n=======\n')).toBe(0)
})
