import fs from 'node:fs'
import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'

test('after the home folder is renamed, doctor repoints the links', async () => {
  const first = startCore()
  await first.addSkills('foo')
  await first.link(['foo'], ['claude-code'], { project: first.home.mkdir('app') })
  first.close()
  const home = new Home()
  fs.renameSync(first.home.root, home.root)

  await startCore(home).act('doctor.fix')

  expect(home.tree('app/.claude/skills')).toEqual({ foo: `link ${home.path(LIBRARY, 'foo')}` })
})

test("after a tool's folder moves into dotfiles, our links there are still ours", async () => {
  const { home, addSkills, link, close } = startCore()
  await addSkills('foo')
  await link(['foo'], ['claude-code'])
  close()
  fs.renameSync(home.path('.claude'), `${home.mkdir('dotfiles')}/claude`)
  home.link('.claude', 'dotfiles/claude')

  const { act, call } = startCore(home)
  expect(await call('targets.apply', { tools: ['claude-code'] })).toMatchObject({ status: 'unchanged' })
  await act('targets.unapply', { tools: ['claude-code'] })
  expect(home.list('dotfiles/claude/skills')).toEqual([])
})

test('eject names the links into the library that a moved project still has', async () => {
  const { home, act, addSkills, link } = startCore()
  await addSkills('foo')
  await link(['foo'], ['claude-code'], { project: home.mkdir('one') })
  fs.renameSync(home.path('one'), home.path('two'))
  await act('projects.add', { path: home.path('two') })
  expect((await act('skills.eject')).notices).toMatchObject([
    { params: { path: home.path('two/.claude/skills/foo') } },
  ])
})
