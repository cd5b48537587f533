import fs from 'node:fs'
import { expect, test } from 'vitest'
import { CARD, LIBRARY, startCore } from '#support/core.ts'

test('skills that no tool has are handed back where no tool reads them, and outlive the library', async () => {
  const { home, act, addSkills, link } = startCore()
  for (const name of ['on', 'off', 'gone']) home.skill(`.claude/skills/${name}`)
  await act('skills.adopt')
  await act('targets.switch', { ids: ['off'], tools: ['claude-code'], to: 'off' })
  home.delete('.claude/skills/gone')
  await act('skills.create', { name: 'made' })
  await addSkills('carded', 'copied')
  await act('cards.add', { id: 'carded', card: CARD })
  await link(['copied'], ['cursor'], { mode: 'copy' })
  home.write('.cursor/skills/copied/SKILL.md', 'Edited in the copy.')
  home.write('ejected-skills/made/mine.txt', 'Not ours.')
  const library = home.tree(LIBRARY)
  const places = { carded: 'carded', copied: 'copied', gone: 'gone', made: 'made-2', off: 'off' }
  const trees = Object.keys(places).map((id) => home.tree(`${LIBRARY}/${id}`))

  const { notices } = await act('skills.eject')
  expect(home.tree(LIBRARY)).toEqual(library)
  home.delete('.skills-manager')

  expect(notices.filter(({ code }) => code === 'notice.handedBack').map(({ params }) => params)).toEqual(
    Object.entries(places).map(([skill, name]) => ({ skill, path: home.path('ejected-skills', name) })),
  )
  expect(Object.values(places).map((name) => home.tree(`ejected-skills/${name}`))).toEqual(trees)
  expect([home.list('.claude/skills'), home.list('ejected-skills/made')]).toEqual([['on'], ['mine.txt']])
})

test('a skill keeps its siblings and what it links to in the library', async () => {
  const { home, act, addSkills, link } = startCore()
  await addSkills('b')
  home.write(`${LIBRARY}/b/rules.md`, 'rules')
  home.skill(`${LIBRARY}/a`, 'Read ../b/rules.md.')
  home.link(`${LIBRARY}/a/linked.md`, '../b/rules.md')
  await link(['b'], ['claude-code'])
  await act('skills.eject')
  home.delete('.skills-manager')
  expect([home.read('ejected-skills/a/linked.md'), home.read('ejected-skills/b/rules.md')]).toEqual([
    'rules',
    'rules',
  ])
})

test('ejecting again makes no second copy, and undo takes the first back', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  await act('skills.eject')
  expect(await call('skills.eject', { confirm: true })).toMatchObject({ status: 'unchanged' })
  await act('log.undo')
  expect(home.has('ejected-skills')).toBe(false)
})

test('eject takes our exclude lines out of a project that has moved', async () => {
  const { home, act, addSkills, link } = startCore()
  await addSkills('foo')
  home.git('one', 'init')
  const exclude = home.read('one/.git/info/exclude')
  await link(['foo'], ['claude-code'], { project: home.path('one') })
  fs.renameSync(home.path('one'), home.path('two'))
  await act('projects.add', { path: home.path('two') })
  await act('skills.eject')
  expect(home.read('two/.git/info/exclude')).toBe(exclude)
})

test('a folder or file in the library that is no skill is handed back too', async () => {
  const { home, act, addSkills } = startCore()
  await addSkills('foo')
  home.write(`${LIBRARY}/drafts/idea.md`, 'An idea.')
  home.write(`${LIBRARY}/todo.txt`, 'A task.')
  await act('skills.eject')
  home.delete('.skills-manager')
  expect(home.read('ejected-skills/drafts/idea.md')).toBe('An idea.')
  expect(home.read('ejected-skills/todo.txt')).toBe('A task.')
})

test('many skills that no tool has are handed back with one note', async () => {
  const { home, act, addSkills } = startCore()
  await addSkills(...Array.from({ length: 11 }, (_, n) => `skill-${n}`))
  const { notices } = await act('skills.eject')
  expect(notices).toMatchObject([{ code: 'notice.handedBackMany', params: { count: 11 } }])
  expect(home.list('ejected-skills')).toHaveLength(11)
})
