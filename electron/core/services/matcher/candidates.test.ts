import { expect, test } from 'vitest'
import { rankingOf } from './candidates.ts'

test.each([0, 1, 63, 64, 65, 1000])(
  'the ranking of %i scores is whole and in order, each time it is read',
  (size) => {
    for (const scoreAt of [(slot: number) => slot, (slot: number) => (slot * 37) % 11, () => 1]) {
      const scores = Float64Array.from({ length: size }, (_, slot) => scoreAt(slot))
      const sorted = [...scores.keys()]
        .filter((slot) => scores[slot] > 0)
        .sort((a, b) => scores[b] - scores[a] || b - a)
      const ranking = rankingOf(scores)
      expect([[...ranking], [...ranking]]).toEqual([sorted, sorted])
    }
  },
)
