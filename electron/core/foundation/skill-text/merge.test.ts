import { expect, test } from 'vitest'
import { CARD_INDEX_PATH } from './card-paths.ts'
import { carryOver, mergeText } from './merge.ts'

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
  ['a line that both added, beside one that was dropped', 'a b ', 'x a b ', 'x b '],
  ['a line added inside a rewritten passage', 'a b c d ', 'a B C d ', 'a b x c d '],
])('two changes to %s conflict', (_, base, current, edited) => {
  expect(carryOver(text(base), text(current), text(edited)).clean).toBe(false)
})

test.each([
  ['markers', ['<<<<<<< mine', 'x', '=======', 'y', '>>>>>>> theirs']],
  ['mine', ['x']],
  ['theirs', ['y']],
  ['both', ['x', 'y']],
] as const)('keeping %s settles the overlap alone, and neighbouring changes still merge', (overlap, kept) => {
  const sides = { base: text('a b - c '), mine: text('A b - x '), theirs: text('a B - y ') }
  expect(mergeText(sides, overlap)).toEqual({ clean: false, merged: ['A', 'B', '-', ...kept, ''].join('\n') })
})

test('the pointer to the cards stays last, whichever side added it', () => {
  const pointer = `\nSee ${CARD_INDEX_PATH} first.\n`
  const [base, pointing, longer] = ['a\n', `a\n${pointer}`, 'a\nb\n']
  const expected = { clean: true, merged: longer + pointer }
  expect(mergeText({ base, mine: pointing, theirs: longer })).toEqual(expected)
  expect(mergeText({ base, mine: longer, theirs: pointing })).toEqual(expected)
})
