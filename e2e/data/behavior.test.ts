import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readBehaviorCases } from '#core/features/testing/behavior/cases.ts'
import { referencePath } from '#support/reference.ts'

test('every public evals.json loads, with all of its cases and assertions', () => {
  const root = fs.realpathSync(referencePath('data/skills'))
  const files = fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('/evals/evals.json'))
  expect(files).toHaveLength(29)
  for (const file of files) {
    const { evals } = JSON.parse(fs.readFileSync(join(root, file), 'utf8'))
    expect(readBehaviorCases({ path: join(root, file, '../..') }), file).toMatchObject({
      problems: [],
      cases: evals.map(({ id, prompt, expected_output, assertions }) => ({
        id: String(id),
        prompt: prompt.trim(),
        expectedOutput: expected_output,
        assertions,
      })),
    })
  }
})
