import { expect, test } from 'vitest'
import { hunksOf, withHunks } from './hunks.ts'

test.each([
  ['a\nb\nc\nd\n', 'new\na\nB\nc\n'],
  ['a\nb', 'a\nb\n'],
  ['', 'a'],
  ['a\na\na\n', 'a\nb\na\nb\na\n'],
])('all the hunks of %j give %j, and none change nothing', (before, after) => {
  expect([withHunks(before, hunksOf(before, after)), withHunks(before, [])]).toEqual([after, before])
})

test('changes one line apart can be taken separately', () => {
  const before = 'a\nb\nc\nd\n'
  const hunks = hunksOf(before, 'new\na\nB\nc\n')
  expect(hunks.map((hunk) => withHunks(before, [hunk]))).toEqual([
    'new\na\nb\nc\nd\n',
    'a\nB\nc\nd\n',
    'a\nb\nc\n',
  ])
})
