import { expect, test } from 'vitest'
import { furtherResults } from './search-results.ts'

const skills = ['typed', 'sure', 'near', 'guess', 'scattered', 'unranked'].map((id) => ({ id }))
const [typed, sure, near, guess, scattered, unranked] = skills
const found = [
  { id: 'typed', words: ['x'] },
  { id: 'sure', words: [] },
  { id: 'filtered-out', words: ['x'] },
  { id: 'near', words: ['x'], weak: true },
  { id: 'guess', words: [], weak: true },
  { id: 'scattered', words: ['x'], weak: true },
]

test('further results keep their rank, repeat nothing, and lose no skill that has every word', () => {
  expect(furtherResults(skills, { shown: [typed], withWords: [typed, unranked, scattered], found })).toEqual({
    related: [sure],
    weak: [near, scattered, unranked],
  })
  expect(furtherResults(skills, { shown: [], withWords: [], found }).weak).toEqual([near, guess, scattered])
})
