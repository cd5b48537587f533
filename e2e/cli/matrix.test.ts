import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

test('the matrix shows each tool and project, and list filters by them and by a preset', () => {
  const home = new Home()
  const cli = cliFor(home)
  for (const name of ['alpha', 'beta', 'gamma']) home.skill(`source/${name}`)
  const shop = home.mkdir('shop')
  cli.ok('add', home.path('source'), '--yes')
  cli.ok('preset', 'create', 'daily', 'alpha')
  cli.ok('apply', 'daily', '--tool', 'claude-code')
  cli.ok('switch', 'on', 'beta', '--tool', 'claude-code', '--project', shop)
  const listed = (...filters: string[]) =>
    cli
      .json('list', ...filters)
      .map(({ id }) => id)
      .sort()

  expect(cli.ok('matrix')).toMatch(/global +shop\n.*\nalpha +on +\(on\)\nbeta +- +on\ngamma +- +-\n/)
  expect(cli.json('matrix', '--preset', 'daily').rows).toEqual([{ id: 'alpha', cells: ['on', 'global'] }])
  expect(listed('--tool', 'claude-code')).toEqual(['alpha'])
  expect(listed('--project', shop)).toEqual(['beta'])
  expect(listed('--tool', 'claude-code', '--project', shop)).toEqual(['alpha', 'beta'])
  expect(listed('--preset', 'Daily')).toEqual(['alpha'])
  expect(listed('--tool', 'cursor', '--preset', 'daily')).toEqual(['alpha'])
  for (const option of ['--tool', '--project', '--preset'])
    expect(cli.run('list', option, 'nowhere')).toMatchObject({
      code: 1,
      err: expect.stringContaining('nowhere'),
    })
})
