import { execSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { CARD, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'

test('after the home folder is renamed, the first command repoints the links', async () => {
  const first = startCore()
  await first.addSkills('foo')
  await first.link(['foo'], ['claude-code'], { project: first.home.mkdir('app') })
  first.close()
  const home = new Home()
  fs.renameSync(first.home.root, home.root)

  await startCore(home).list()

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
    { params: { path: home.path('ejected-skills/foo') } },
    { params: { path: home.path('two/.claude/skills/foo') } },
  ])
})

/** A home with links, a project, a connection, a skill in place and a local source. */
async function livedIn() {
  const { home, act, addSkills, link, close } = startCore()
  home.skill('.claude/skills/own')
  home.link('.claude/skills/dev', home.skill('work/dev'))
  home.write('.claude/settings.json', '{ "permissions": { "allow": ["Read(~/.claude/skills/**)"] } }')
  await act('skills.adopt', { allowRead: true })
  await addSkills('foo')
  home.git('app', 'init')
  const exclude = home.read('app/.git/info/exclude')
  await link(['foo', 'dev'], ['claude-code'], { project: home.path('app') })
  const outside = new Home()
  await link(['foo'], ['claude-code'], { project: outside.mkdir('shared') })
  await act('connections.connect', { tool: 'claude-code' })
  close()
  return { old: home, outside, exclude }
}

function copyOf(old: Home) {
  const home = new Home()
  fs.cpSync(old.root, home.root, { recursive: true, verbatimSymlinks: true })
  return home
}

test('a copied home leads nowhere into the old one after any command, and never changes it', async () => {
  const { old, outside } = await livedIn()
  const before = [old.tree(), outside.tree()]
  const home = copyOf(old)
  const { act, call } = startCore(home)

  await call('presets.list', {})
  expect(JSON.stringify(home.tree())).not.toContain(old.root)
  expect(home.read('.claude/settings.json')).toContain(home.root)
  await expect(call('log.undo', { confirm: true })).rejects.toMatchObject(refusal('error.undoBeforeMove'))

  home.skill('source/foo', 'Changed in the new home.')
  await act('updates.apply')
  expect(home.read('app/.claude/skills/foo/SKILL.md')).toContain('Changed in the new home.')
  await act('cards.add', { id: 'dev', card: CARD })
  await call('doctor.fix', { confirm: true })
  await act('skills.remove', { ids: ['foo'] })
  await act('skills.eject')
  expect([old.tree(), outside.tree()]).toEqual(before)
})

test("an agent's first hook in a copied home hands it over to its own library", async () => {
  const { old } = await livedIn()
  const home = copyOf(old)
  const { command } = JSON.parse(home.read('.claude/settings.json')).hooks.PreToolUse[0].hooks[0]
  execSync(command, { env: home.env, input: '{ "hook_event_name": "PreToolUse" }' })
  expect(JSON.stringify(home.tree())).not.toContain(old.root)
})

test('a running trial goes on in a copied home, with its own candidate', async () => {
  const first = startCore()
  first.home.git('shop', 'init')
  await first.addSkills('foo')
  await first.link(['foo'], ['claude-code'])
  await first.act('proposals.add', { id: 'foo', text: skillText('foo', 'Drain first.'), reason: 'Safer' })
  await first.act('trials.start', { proposal: 1, projects: [first.home.path('shop')] })
  first.close()
  const before = first.home.tree()
  const home = copyOf(first.home)
  const { act, list } = startCore(home)

  await list()
  expect(JSON.stringify(home.tree())).not.toContain(first.home.root)
  expect(home.read('shop/.claude/skills/foo-trial/SKILL.md')).toContain('Drain first.')
  await act('skills.eject')
  expect(home.list('shop')).toEqual(['.git'])
  expect(home.read('shop/.git/info/exclude')).not.toContain('skills-manager')
  expect(first.home.tree()).toEqual(before)
})

test('once the old home is deleted, the copy mends the links in projects outside it', async () => {
  const { old, outside } = await livedIn()
  const home = copyOf(old)
  await startCore(home).list()
  old.delete('.')
  await startCore(home).list()
  expect(outside.tree('shared/.claude/skills')).toEqual({ foo: `link ${home.path(LIBRARY, 'foo')}` })
})

test("a copied home refuses to write through a link into the old one's dotfiles", async () => {
  const first = startCore()
  first.home.link('.claude', first.home.mkdir('dotfiles/claude'))
  await first.addSkills('foo')
  await first.act('connections.connect', { tool: 'claude-code' })
  first.close()
  const before = first.home.tree()
  const { link } = startCore(copyOf(first.home))
  await expect(link(['foo'], ['claude-code'])).rejects.toMatchObject(refusal('error.inOriginalHome'))
  expect(first.home.tree()).toEqual(before)
})

test("opening a copy of the library alone leaves the home's links as they are", async () => {
  const { old } = await livedIn()
  const before = old.tree()
  await startCore(old, { SKILLS_MANAGER_HOME: copyOf(old).path('.skills-manager') }).list()
  expect(old.tree()).toEqual(before)
})

test('eject in a moved home leaves no rule, hook or exclude line of ours', async () => {
  const { old, exclude } = await livedIn()
  const home = new Home()
  fs.renameSync(old.root, home.root)
  await startCore(home).act('skills.eject')
  expect(JSON.parse(home.read('.claude/settings.json'))).toEqual({
    permissions: { allow: ['Read(~/.claude/skills/**)'] },
  })
  expect([home.has('.claude.json'), home.has('.claude/agents')]).toEqual([false, false])
  expect(home.read('app/.git/info/exclude')).toBe(exclude)
})
