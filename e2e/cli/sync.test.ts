import { expect, test } from 'vitest'
import { cliFor } from '../../test-support/cli.ts'
import { LIBRARY } from '../../test-support/core.ts'
import { Home } from '../../test-support/home.ts'
import { PRINCIPLES, startTeam } from '../../test-support/team.ts'

const DEPLOY = `${LIBRARY}/deploy/SKILL.md`

function member() {
  const home = new Home()
  const cli = cliFor(home)
  const revise = (to: string) => {
    const file = home.write('new.md', home.read(DEPLOY).replace('Keep logs.', to))
    cli.ok('revise', 'deploy', '--file', file, '--reason', 'Retention', '--yes')
  }
  return { home, revise, ...cli }
}

test('sync asks before the first push, and exits 1 on a conflict', { timeout: 120_000 }, () => {
  const team = startTeam()
  const [a, b] = [member(), member()]
  a.ok('add', a.home.skill('deploy', PRINCIPLES))
  expect(a.run('sync')).toMatchObject({ code: 1, err: expect.stringContaining('sync --remote URL') })
  expect(a.run('sync', '--all', '--receive-only').code).toBe(2)
  expect(a.run('sync', '--remote', team.url, '--all')).toMatchObject({
    code: 1,
    err: expect.stringContaining('the whole library'),
  })
  for (const each of [a, b]) each.ok('sync', '--remote', team.url, '--all', '--yes')
  expect(b.ok('sync')).toContain('Nothing to change.')

  a.revise('Keep logs for a week.')
  b.revise('Keep logs for a year.')
  a.ok('sync')
  expect(b.run('sync', '--yes').code).toBe(1)
  expect(b.json('sync', '--status')).toMatchObject({ remote: team.url, unpushed: ['deploy'], waiting: 1 })
  expect([b.home.read(DEPLOY), team.show('skills/deploy/SKILL.md')].join()).toMatch(/a year[^]*a week/)

  expect(b.ok('review')).toMatch(/Retention[^]*a year[^]*a week/)
  expect(b.run('approve', 'deploy', '--yes').code).toBe(1)
  b.ok('approve', 'deploy', '--mine', '--yes')
  b.ok('sync')
  expect(a.ok('sync')).toContain('waits in Review')
  a.ok('dismiss', 'deploy')
  a.ok('sync')
  expect([a.home.read(DEPLOY), team.show('skills/deploy/SKILL.md')].join()).toMatch(/a week[^]*a year/)
})

test('a teammate reproduces a project with one command', { timeout: 120_000 }, () => {
  const team = startTeam()
  const [a, b] = [member(), member()]
  a.ok('add', a.home.skill('deploy'))
  a.ok('preset', 'create', 'team', 'deploy')
  a.ok('sync', '--remote', team.url, '--preset', 'team', '--yes')
  a.ok('apply', 'team', '--tool', 'claude-code', '--project', a.home.mkdir('app'), '--yes')
  a.ok('project', 'pin', 'app')
  b.home.write('app/skills-manager.lock.json', a.home.read('app/skills-manager.lock.json'))
  expect(b.run('project', 'install', 'app').code).toBe(1)
  b.ok('project', 'install', 'app', '--yes')
  expect(b.home.read('app/.claude/skills/deploy/SKILL.md')).toBe(a.home.read(DEPLOY))
})

test('a joiner shares nothing, and a deleted preset waits for approval', { timeout: 120_000 }, () => {
  const team = startTeam()
  const [a, b] = [member(), member()]
  a.ok('add', a.home.skill('deploy'))
  a.ok('preset', 'create', 'team', 'deploy')
  a.ok('sync', '--remote', team.url, '--preset', 'team', '--yes')
  b.ok('add', b.home.skill('diary'))
  expect(b.ok('sync', '--remote', team.url, '--yes')).toContain('--preset NAME')
  expect(b.ok('sync', '--status')).toContain('Shares: nothing')

  a.ok('preset', 'delete', 'team', '--yes')
  for (const each of [a, b]) each.ok('sync', '--yes')
  expect(team.git('log', '-p', 'main')).not.toContain('diary')
  expect(b.ok('review')).toContain("team: the preset's deletion")
  expect(b.run('approve', 'team').code).toBe(1)
  b.ok('approve', 'team', '--yes')
  expect(b.json('preset', 'list')).toEqual([])
})
