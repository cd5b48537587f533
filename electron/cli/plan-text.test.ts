import { expect, test } from 'vitest'
import { message } from '#shared/messages.ts'
import { diffText, planText } from './plan-text.ts'

test('a diff names its file in any script', () => {
  const diff = { path: '审查/SKILL.md', status: 'changed', before: 'a\n', after: 'b\n' } as const
  expect(diffText(diff)).toBe('--- a/审查/SKILL.md\n+++ b/审查/SKILL.md\n@@ -1,1 +1,1 @@\n-a\n+b')
})

test('a plan about nothing has no heading', () => {
  const empty = { effects: [], notices: [], changes: [], looks: [], diffs: [] }
  const textFor = (count) => planText({ ...empty, summary: message('op.adopt', { count }) })
  expect([textFor(0), textFor(2)]).toEqual(['', 'Adopt 2 skills'])
})
