import { expect, test } from 'vitest'
import { carryOver } from './carry-over.ts'

const text = (lines: string): string => lines.replaceAll(' ', '\n')

test.each([
  ['neighbouring lines', 'a b c ', 'A b c ', 'a B c ', 'A B c '],
  ['a line added after a changed one', 'a b ', 'a B ', 'a b c ', 'a B c '],
  ['a line added before a changed one', 'a b ', 'a x b ', 'a B ', 'a x B '],
  ['a line dropped beside a changed one', 'a b c ', 'a c ', 'a b C ', 'a C '],
  ['a final line feed that dating added', 'a b c', 'A b c ', 'a b c d', 'A b c d '],
  ['a change that both made', 'a b c d e ', 'A b c d E ', 'a B c d E ', 'A B c d E '],
])('carries a change over %s', (_, base, current, edited, merged) => {
  expect(carryOver(text(base), text(current), text(edited))).toMatchObject({
    clean: true,
    merged: text(merged),
  })
})

test.each([
  ['one line', 'a b ', 'a B ', 'a x '],
  ['lines added in one place', 'a b ', 'a b x ', 'a b y '],
  ['a line added under one that was dropped', 'a b c ', 'a c ', 'a b x c '],
  ['a line added inside a rewritten passage', 'a b c d ', 'a B C d ', 'a b x c d '],
])('two changes to %s conflict', (_, base, current, edited) => {
  expect(carryOver(text(base), text(current), text(edited)).clean).toBe(false)
})
