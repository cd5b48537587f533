import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { ValueCounts } from './value-counts.ts'

test('after any changes the values are those that a fresh count gives', async () => {
  const items = [[], ['a'], ['a'], ['b', 'a'], ['c'], ['d', 'b']]
  await fc.assert(
    fc.property(fc.array(fc.shuffledSubarray(items)), (lists) => {
      const counts = new ValueCounts((item: string[]) => item)
      for (const list of lists) expect(counts.among(list)).toEqual([...new Set(list.flat())].sort())
    }),
  )
})

test('one changed item is all that is read again', () => {
  const valuesOf = vi.fn((item: string[]) => item)
  const counts = new ValueCounts(valuesOf)
  const items = Array.from({ length: 1000 }, () => ['old'])
  counts.among(items)
  valuesOf.mockClear()
  expect(counts.among(items.with(500, ['new']))).toEqual(['new', 'old'])
  expect(valuesOf).toHaveBeenCalledTimes(2)
})
