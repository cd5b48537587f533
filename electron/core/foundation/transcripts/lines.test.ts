import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { LineFilter, MAX_LINE_BYTES } from './lines.ts'

const NEEDLES = ['"type":"user"', 'SKILL.md']

function filter(text: string, chunkBytes: number) {
  const lines: string[] = []
  const picker = new LineFilter(NEEDLES, (line) => lines.push(line.toString()))
  const bytes = Buffer.from(text)
  const reused = Buffer.alloc(chunkBytes)
  for (let at = 0; at < bytes.length; at += chunkBytes)
    picker.push(reused.subarray(0, bytes.copy(reused, 0, at)))
  return { lines, consumed: picker.consumed }
}

test('finds the same lines as a plain search, wherever the chunks end', async () => {
  const piece = fc.constantFrom(...NEEDLES, '\n', '\n', 'x', '技能', 'ype":"u', '"t', 'ser"', 'KILL.md', 'S')
  const property = fc.property(
    fc.array(piece, { size: 'medium' }),
    fc.integer({ min: 1, max: 80 }),
    (pieces, size) => {
      const text = pieces.join('')
      const whole = text.slice(0, text.lastIndexOf('\n') + 1)
      expect(filter(text, size)).toEqual({
        lines: whole.split('\n').filter((line) => NEEDLES.some((needle) => line.includes(needle))),
        consumed: Buffer.byteLength(whole),
      })
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('skips a huge line and carries on', () => {
  const text = `a SKILL.md\nSKILL.md${'x'.repeat(MAX_LINE_BYTES + 3_000_000)}SKILL.md\nb SKILL.md\n`
  expect(filter(text, 1_000_000)).toEqual({ lines: ['a SKILL.md', 'b SKILL.md'], consumed: text.length })
})
