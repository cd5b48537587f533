import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { startCore } from '#support/core.ts'
import { overwrite } from '#support/damage.ts'

test('processes that meet a damaged database together restore it once, and --yes alone empties no trash', async () => {
  const { home, addSkills, act, call, close } = startCore()
  await addSkills('kept', 'removed')
  await call('app.scan', {})
  await act('skills.remove', { ids: ['removed'] })
  close()
  overwrite(home.path('.skills-manager/skills-manager.db'), 0, 100)

  const cli = cliFor(home)
  const together = [1, 2, 3].map(async () => {
    const child = cli.start('list', '--json')
    return Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  })
  for (const [out, err, [code]] of await Promise.all(together)) {
    expect(code, err).toBe(0)
    expect(JSON.parse(out)).toMatchObject([{ id: 'kept' }])
    expect(err).toMatch(/restored from its backup[^]*storage dismiss/)
  }
  expect(home.list('.skills-manager/state/damaged')).toHaveLength(1)
  expect(cli.run('storage', 'dismiss')).toMatchObject({ code: 0, err: '' })

  const clean = ['storage', 'clean', 'trash', '--older-than', '0', '--yes']
  expect(cli.run(...clean)).toMatchObject({ code: 1, err: expect.stringContaining('--for-good') })
  expect(cli.ok('storage')).toMatch(/^trash +0\.1 kB/m)
  expect(cli.ok(...clean, '--for-good')).toMatch(/1 item in the trash[^]*Freed/)
  expect(home.list('.skills-manager/state/trash')).toEqual([])
})
