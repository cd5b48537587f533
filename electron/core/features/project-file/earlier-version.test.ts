// The fixtures were written by version 0.1, and never change.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startTeam } from '#support/team.ts'

const written = (name: string): Buffer =>
  readFileSync(new URL(`../../../../test-support/fixtures/team-0.1/${name}`, import.meta.url))

test('a remote and a lock file that version 0.1 wrote open whole', async () => {
  const team = startTeam()
  const { home, call, act, sync, read } = team.member('joiner')
  execFileSync('git', ['fast-import', '--quiet'], { cwd: team.url, input: written('remote.fast-export') })
  const head = team.head()
  await sync({ share: undefined })
  expect(await call('presets.list', {})).toMatchObject([{ name: 'team' }])
  for (const path of ['SKILL.md', 'later.md', 'references/lesson-drain-first.md', 'scripts/check.sh'])
    expect(read(`deploy/${path}`)).toBe(team.show(`skills/deploy/${path}`))
  expect([(await sync()).status, team.head()]).toEqual(['unchanged', head])

  const lock = String(written('skills-manager.lock.json')).replace('"REMOTE"', JSON.stringify(team.url))
  home.write('app/skills-manager.lock.json', lock)
  expect((await act('projects.install', { path: home.path('app'), confirm: true })).failures).toEqual([])
  expect(home.list('app/.claude/skills/deploy')).toEqual(['SKILL.md', 'references', 'scripts'])
  const target = (await call('targets.status', {})).find(
    ({ project, tool }) => project && tool === 'claude-code',
  )
  expect(target).toMatchObject({ presets: ['team'], entries: [{ skill: 'deploy', state: 'pinned-behind' }] })
})
