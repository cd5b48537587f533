import { statSync, utimesSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { codesOf, LIBRARY } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { startTeam } from '#support/team.ts'
import { RemoteHistory } from './credits.ts'

test('a sync with nothing to do gives the last answer without a round, until anything changes', async () => {
  const team = startTeam()
  const [a, b] = await team.pair()
  a.clock.now = Date.now() + 3_600_000
  a.write('deploy/references/deep/notes.md', 'one')
  a.write('deploy/keys.md', `ghp_${'a1B2'.repeat(9)}`)
  await a.sync()
  const rounds = vi.spyOn(RemoteHistory, 'read')
  const quieten = async () => {
    let whole
    do {
      rounds.mockClear()
      const result = await a.sync()
      if (rounds.mock.calls.length === 0) return expect(result).toEqual(whole)
      whole = result
      expect(codesOf(whole.plan.notices)).toContain('notice.syncSecret')
    } while (whole.status === 'unchanged')
    expect.unreachable()
  }

  await quieten()
  await a.act('skills.rate', { id: 'deploy', rating: 'good' })
  await a.sync()
  expect(rounds).not.toHaveBeenCalled()

  // The same size and time, in a file that a quick scan does not look at.
  const file = a.home.path(`${LIBRARY}/deploy/references/deep/notes.md`)
  const { atime, mtime } = statSync(file)
  a.write('deploy/references/deep/notes.md', 'two')
  utimesSync(file, atime, mtime)
  await a.sync()
  expect(team.show('skills/deploy/references/deep/notes.md')).toBe('two')

  await quieten()
  a.write('fresh/SKILL.md', skillText('fresh'))
  await a.sync()
  expect(team.files()).toContain('skills/fresh/SKILL.md')

  await quieten()
  await b.addCard('From a teammate')
  await b.sync()
  await a.sync()
  expect(await a.call('cards.list', { id: 'deploy' })).toHaveLength(1)

  await quieten()
  await a.act('presets.create', { name: 'team', ids: ['deploy'] })
  await a.sync()
  expect(team.files()).toContain('presets/team.json')

  // A file that has only just changed could change again without a new stamp.
  await quieten()
  a.clock.now = statSync(file).ctimeMs + 1000
  await a.sync()
  expect(rounds).toHaveBeenCalledOnce()
})

test('any operation ends the quiet while something waits that a folder elsewhere is in the way of', async () => {
  const [a, b] = await startTeam().pair()
  b.clock.now = Date.now() + 3_600_000
  await b.link(['deploy'], ['claude-code'])
  b.home.write('.claude/skills/ship/notes.txt', 'Mine.')
  await a.act('skills.rename', { id: 'deploy', name: 'ship' })
  await a.sync()
  await b.sync()
  await b.accept()
  await b.sync()
  expect(codesOf((await b.sync()).plan.notices)).toContain('notice.syncRenameBlocked')
  await b.act('targets.unapply', { tools: ['claude-code'] })
  await b.sync()
  expect(await b.waiting()).toMatchObject([{ renames: 'ship' }])
})
