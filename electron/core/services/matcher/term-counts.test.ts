import { expect, test } from 'vitest'
import { pack } from './postings.ts'
import { FIELDS, TermCounts } from './term-counts.ts'

test('text after text, the postings are those that a map of the terms gives', () => {
  const counts = new TermCounts()
  for (const distinct of [3, 5000, 0, 1024]) {
    const expected = new Map()
    for (let at = 0; at < 4 * distinct; at++) {
      // Zero and negative terms, and many that want one place in the table.
      const [term, field] = [Math.imul(at % distinct, 0x9e3779b1) << 4, at % 3]
      const seen = expected.get(term) ?? { name: 0, description: 0, body: 0 }
      expected.set(term, seen)
      expect(counts.add(term, field)).toBe(seen[FIELDS[field]]++)
    }
    const postings = [...expected].flatMap(([term, seen]) => [term, pack(7, seen)])
    expect([...counts.takePostings(7)]).toEqual(postings)
  }
})
