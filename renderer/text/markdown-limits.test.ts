import { expect, test } from 'vitest'
import { isRenderable } from './markdown-limits.ts'

test.each(['>', '- ', '1. ', '*a_', ']'])('a long run of %j is not parsed', (piece) => {
  expect(isRenderable(piece.repeat(5000))).toBe(false)
})

test('a long page with lists, rules and links is', () => {
  expect(isRenderable(`${'-'.repeat(300)}\n\n${'> - **One** [two](three_four.md)\n\n'.repeat(4000)}`)).toBe(
    true,
  )
})
