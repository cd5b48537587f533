import { utimesSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { skillsCli } from '#support/skills-cli.ts'

const text = (last = 'Announce it.') =>
  skillText('deploy', `Build it.\n\nPush it.\n\n${last}`, 'Use to ship.')

function start() {
  const core = startCore()
  const { home } = core
  home.mkdir('.claude')
  const commit = (repository, files) => {
    for (const [path, content] of Object.entries(files)) home.write(`${repository}/${path}`, content)
    for (const command of ['init --quiet', 'add --all', 'commit --quiet --message Change'])
      home.git(repository, ...command.split(' '))
    return pathToFileURL(home.path(repository)).href
  }
  const originOf = async () => (await core.call('skills.show', { id: 'deploy' })).origin
  return { ...core, commit, originOf }
}

test.each([
  ['pack', 'skills/deploy/'],
  ['code/pack', 'skills/shipping/deploy/'],
  ['code/pack', 'deploy/'],
  ['code/deploy', ''],
])('a global install from the file: URL of %s, with the skill at "%s", updates', async (repository, at) => {
  const { home, act, commit } = start()
  const url = commit(repository, { [`${at}SKILL.md`]: text(), [`${at}metadata.json`]: '{}' })
  skillsCli(home, '.', 'add', url, '--global', '--agent', 'claude-code', 'codex')
  commit(repository, { [`${at}SKILL.md`]: text('Tell all.') })

  expect((await act('skills.adopt')).notices).toContainEqual({
    code: 'notice.sourceFound',
    params: { count: 1, skills: 'deploy', path: url },
  })
  expect(codesOf((await act('updates.apply')).failures)).toEqual([])
  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toBe(text('Tell all.'))
})

test('adopting and tidying name a repository once for all its skills', async () => {
  const { home, call, commit } = start()
  const names = ['a', 'b', 'c', 'd', 'e', 'f']
  const files = Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skillText(name, name)]))
  const path = commit('pack', files)
  for (const [file, content] of Object.entries(files)) home.write(`.agents/${file}`, content)
  home.mkdir('.codex')
  const notice = { code: 'notice.sourceFound', params: { count: 6, skills: 'a, b, c, d, e, …', path } }
  const { notices } = (await call('skills.adopt', { dryRun: true })).plan
  expect(notices.filter(({ code }) => code === notice.code)).toEqual([notice])
  expect(JSON.stringify(await call('tools.tidy', { dryRun: true }))).toContain(JSON.stringify(notice))
})

const ENTRY = 'skills/deploy/SKILL.md'

test.each([
  ['two repositories have it', { pack: ENTRY, 'code/fork': ENTRY }, '.agents'],
  ["a project has a copy in a tool's folder", { shop: `.claude/${ENTRY}` }, '.agents'],
  ['that command did not install it', { pack: ENTRY }, '.claude'],
])('no source is guessed if %s', async (_, repositories, folder) => {
  const { home, act, commit, originOf } = start()
  for (const [repository, path] of Object.entries(repositories)) commit(repository, { [path]: text() })
  home.write(`${folder}/${ENTRY}`, text())
  await act('skills.adopt')
  expect(await originOf()).toBeNull()
})

test('a repository that got the skill after it was installed is no source', async () => {
  const { home, act, commit, originOf } = start()
  const yesterday = Date.now() / 1000 - 86_400
  utimesSync(home.write(`.agents/${ENTRY}`, text()), yesterday, yesterday)
  commit('backup', { [ENTRY]: text() })
  await act('skills.adopt')
  expect(await originOf()).toBeNull()
})
