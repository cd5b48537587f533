import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

test("changing a data-fetching skill's output format flags the report skill that depends on it", () => {
  const home = new Home()
  const { ok, json, run } = cliFor(home)
  home.skill('source/fetch-prices', '## Output\n\nJSON with `day` and `close`.')
  home.skill('source/weekly-report', 'Run the fetch-prices skill, and chart each `close`.')
  ok('add', 'source', '--yes')
  home.write(
    'draft.md',
    home.read('source/fetch-prices/SKILL.md').replace('JSON', 'CSV').replace('close', 'price'),
  )

  expect(json('graph').edges).toContainEqual({ from: 'weekly-report', to: 'fetch-prices', kind: 'calls' })
  expect(ok('graph', 'fetch-prices')).toMatch(/weekly-report +calls +SKILL\.md:6 +Run the fetch-prices skill/)
  expect(json('impact', 'fetch-prices')).toMatchObject({
    contractChanged: false,
    dependents: [{ id: 'weekly-report' }],
  })
  const report = ok('impact', 'fetch-prices', '--file', 'draft.md')
  expect(report).toContain('The format was JSON, and is now CSV.')
  expect(report).toMatch(/weekly-report +close/)
  expect(ok('revise', 'fetch-prices', '--file', 'draft.md', '--dry-run')).toContain(
    'The output of fetch-prices changes, and weekly-report depends on it.',
  )
  expect(run('impact', 'fetch-prices', '--file', 'nowhere.md').code).toBe(1)
})
