import { expect, test } from 'vitest'
import { diffText } from './plan-text.ts'

test('a diff names its file in any script', () => {
  const diff = { path: '审查/SKILL.md', status: 'changed', before: 'a\n', after: 'b\n' } as const
  expect(diffText(diff)).toBe('--- a/审查/SKILL.md\n+++ b/审查/SKILL.md\n@@ -1,1 +1,1 @@\n-a\n+b')
})
