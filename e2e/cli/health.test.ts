import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { LIBRARY, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { writeRunnable } from '#support/runnable.ts'

test('a release offers a canary, and health shows each version and each call', () => {
  const home = new Home()
  const cli = cliFor(home)
  cli.ok('add', writeRunnable(home, 'source/lookup'), '--yes')
  cli.ok('trust', 'lookup', '--yes')
  cli.ok('release', 'lookup', 'v1.0.0')
  writeRunnable(home, `${LIBRARY}/lookup`, { manifest: { version: '1.1.0' } })
  cli.ok('trust', 'lookup', '--yes')
  cli.ok('settings', '--canary-percent', '50', '--canary-hours', '2')
  expect(cli.ok('release', 'lookup', 'v1.1.0', '--dry-run')).toMatch(/50% of the calls for 2 hours.*--canary/)
  cli.ok('release', 'lookup', 'v1.1.0', '--canary')

  cli.ok('run', 'lookup')
  const { requestId } = JSON.parse(cli.ok('run', 'lookup', '--json')) as { requestId: string }
  expect(cli.ok('health', '--request', requestId)).toMatch(/lookup 1\.1\.0[^]*success/)
  expect(cli.ok('health', 'lookup')).toMatch(/1\.1\.0 +1 +100%[^]*1\.0\.0 +1 +100%/)
  expect(cli.ok('trial', 'list')).toMatch(/canary of v1\.1\.0[^]*Successful calls +1 of 1 +1 of 1/)
})

test.each([
  ['approve', 'promoted'],
  ['dismiss', 'withdrawn'],
])('%s settles a canary that waits in review', async (command, state) => {
  const { home, act, call, clock } = startCore()
  clock.now = Date.now() - 2 * 86_400_000
  await act('skills.add', { source: writeRunnable(home, 'source/lookup') })
  for (const version of ['1.0.0', '1.1.0']) {
    writeRunnable(home, `${LIBRARY}/lookup`, { manifest: { version }, handler: `return '${version}'` })
    await act('runnables.trust', { id: 'lookup' })
    await act('releases.create', { id: 'lookup', tag: `v${version}`, canary: version === '1.1.0' })
  }
  const cli = cliFor(home)
  expect(cli.ok('run', 'lookup')).toBe('1.0.0\n')
  expect(cli.ok('runnables')).toContain('1.1.0 (serving 1.0.0)')
  cli.ok(command, 'lookup', '--yes')
  expect(await call('trials.list', { id: 'lookup' })).toMatchObject([{ state }])
  expect(cli.ok('run', 'lookup')).toBe(state === 'promoted' ? '1.1.0\n' : '1.0.0\n')
})
