import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { LIBRARY } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { writeSecondApp } from '#support/other-apps.ts'
import { writeRunnable } from '#support/runnable.ts'

test('runnables lists trust and inputs, and test cases lists cases or the file that is broken', () => {
  const home = new Home()
  const cli = cliFor(home)
  const evals = JSON.stringify({ evals: [{ id: 'greets', prompt: 'Say hello', assertions: ['It greets'] }] })
  cli.ok('add', writeRunnable(home, 'echo', { files: { 'evals/evals.json': evals } }), '--yes')

  expect(cli.ok('runnables')).toMatch(/^echo +1\.0\.0 +untrusted +no +off +text\?: string$/m)
  expect(cli.ok('test', 'cases', 'echo')).toMatch(/Case greets, in evals\/evals\.json:\n +Say hello/)
  home.write(`${LIBRARY}/echo/evals/evals.json`, '{"evals": 3')
  expect(cli.run('test', 'cases', 'echo')).toMatchObject({
    code: 1,
    err: expect.stringContaining('evals.json'),
  })
})

test('takeover --list counts what another app has, and takes nothing', () => {
  const home = new Home()
  const cli = cliFor(home)
  writeSecondApp(home)
  expect(cli.ok('takeover', '--list')).toMatch(/config\.json +has more +sources 1, /)
  expect(cli.json('takeover', '--list')).toMatchObject([{ pending: true }])
})
