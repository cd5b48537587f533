import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startTeam } from '#support/team.ts'
import { ignoredIn } from './ignored.ts'
import { createMask } from './mask.ts'

const TOKEN = `ghp_${'q7Zr2LmX9'.repeat(4)}`

test('.gitignore files are read as git reads them', () => {
  const home = new Home()
  home.write('skill/.gitignore', '*.log\n!keep.log\n/top\nbuild/\n!build/in\ndocs/**/*.tmp\r\n\\#hash\n')
  home.write('skill/sub/.gitignore', '!again.log\nlocal\n/only-here\n')
  const paths =
    `a.log keep.log sub/a.log sub/again.log top sub/top build/in sub/build/x x/build docs/a/b.tmp b.tmp #hash
    local sub/deep/local sub/only-here sub/deep/only-here ...`.split(/\s+/)
  for (const path of paths) home.write(`skill/${path}`, '')
  home.git('skill', 'init', '--quiet')
  const byGit = home.git('skill', 'check-ignore', ...paths)
  expect(paths.filter(ignoredIn(home.path('skill')))).toEqual(byGit.trim().split('\n'))
})

test('a pushed file that becomes ignored or secret stays on the remote as it was, until it is deleted', async () => {
  const team = startTeam()
  const [a, b] = await team.pair()
  for (const path of ['db.yaml', 'sub/state.txt']) a.write(`deploy/${path}`, 'old: 1\n')
  await a.sync()

  a.write('deploy/sub/.gitignore', '*.txt\n')
  a.write('deploy/sub/state.txt', 'new\n')
  a.write('deploy/db.yaml', 'password: marmalade\n')
  expect(codesOf((await a.sync()).plan.notices)).toEqual(
    expect.arrayContaining(['notice.syncIgnored', 'notice.syncSecret']),
  )
  await b.sync()
  expect([b.read('deploy/db.yaml'), b.read('deploy/sub/state.txt')]).toEqual(['old: 1\n', 'old: 1\n'])
  expect(a.read('deploy/sub/state.txt')).toBe('new\n')

  await a.act('secrets.allow', { id: 'deploy', path: 'db.yaml', line: 1 })
  a.home.delete(`${LIBRARY}/deploy/sub/state.txt`)
  await a.sync()
  expect(team.show('skills/deploy/db.yaml')).toBe('password: marmalade\n')
  expect(team.files()).not.toContain('skills/deploy/sub/state.txt')
})

test('an ignored file is no news at each sync, and does not stand in the way of a pin', async () => {
  const team = startTeam()
  const [a] = await team.pair()
  a.write('deploy/.gitignore', 'profile/\n')
  await a.sync()
  a.write('deploy/profile/state', 'mine')
  expect(await a.sync()).toMatchObject({ plan: { notices: [] } })
  expect((await a.call('sync.status', {})).unpushed).toEqual([])

  const project = a.home.mkdir('project')
  await a.link(['deploy'], ['claude-code'], { project })
  expect((await a.act('projects.pin', { path: project })).failures).toEqual([])
  expect(a.home.read('project/skills-manager.lock.json')).toContain(team.head())
})

test('a source whose address holds a token is neither pinned nor pushed', async () => {
  const team = startTeam()
  const a = team.member('first')
  a.home.skill(`${TOKEN}/lint`)
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'One'],
  ])
    a.home.git(TOKEN, ...args)
  a.home.git('.', 'config', '--global', `url.${a.home.root}/.insteadOf`, 'https://git.invalid/')
  await a.act('skills.add', { source: `https://git.invalid/${TOKEN}/.git` })
  const project = a.home.mkdir('project')
  await a.link(['lint'], ['claude-code'], { project })
  expect(codesOf((await a.call('projects.pin', { path: project })).plan.failures)).toEqual([
    'error.pinSecret',
  ])

  await a.sync()
  await a.act('projects.pin', { path: project })
  expect(a.home.read('project/skills-manager.lock.json')).not.toContain(TOKEN)
  expect(team.git('cat-file', '--batch-all-objects', '--batch')).not.toContain(TOKEN)
})

test('an export follows no link to what must stay, and has no skill without its SKILL.md', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('shop', 'notes')
  home.write(`${LIBRARY}/shop/.gitignore`, 'profile/\n')
  for (const [index, path] of ['profile/state', '.pgpass'].entries()) {
    home.write(`${LIBRARY}/shop/${path}`, 'mine')
    home.link(`${LIBRARY}/shop/link-${index}`, home.path(LIBRARY, 'shop', path))
  }
  home.write(`${LIBRARY}/notes/.gitignore`, '*.md\n')
  const to = (name: string) => ({ to: home.path(name), format: 'folder' as const })

  expect(codesOf((await act('skills.export', { ids: ['shop', 'notes'], ...to('out') })).failures)).toEqual([
    'export.entryStays',
  ])
  expect([home.list('out/skills'), home.list('out/skills/shop')]).toEqual([
    ['shop'],
    ['.gitignore', 'SKILL.md'],
  ])
  await expect(call('skills.export', { ids: ['notes'], ...to('none') })).rejects.toMatchObject(
    refusal('export.entryStays'),
  )
})

test('a mask gives each secret one marker, and gives back exactly the text that it was given', () => {
  const { hide, restore } = createMask(startCore().context)
  const text = `SECRET_1_HIDDEN is a word. Use ${TOKEN}1, Winter2031 and ${TOKEN}1.\npassword: Winter2031`
  const hidden = hide(text)
  expect(hidden).toBe(
    'SECRET_1_HIDDEN is a word. Use SECRET_2_HIDDEN, SECRET_3_HIDDEN and SECRET_2_HIDDEN.\npassword: SECRET_3_HIDDEN',
  )
  expect([hide(hidden), restore(hidden)]).toEqual([hidden, text])
  expect(hide('password: marmalade', 'db.yaml') + hide(', so marmalade')).toBe(
    'password: SECRET_4_HIDDEN, so SECRET_4_HIDDEN',
  )
})
