import fs from 'node:fs'
import { expect, test } from 'vitest'
import { LIBRARY, startCore } from '#support/core.ts'
import type { Home } from '#support/home.ts'

function repoint(home: Home, link: string, target: string) {
  if (home.has(link)) fs.unlinkSync(home.path(link))
  home.link(link, target)
}

/** As Homebrew does. Returns the path that stays. */
function install(home: Home, version: string) {
  home.skill(`Cellar/tool/${version}/skills/tool`, `Version ${version}.`)
  repoint(home, 'opt/tool', `../Cellar/tool/${version}`)
  return home.path('opt/tool/skills/tool')
}

test.each([
  ['adopted', true],
  ['adopted', false],
  ['added', true],
  ['added', false],
])(
  'a skill %s through a stable link follows an upgrade (old version deleted: %s)',
  async (how, cleanedUp) => {
    const { home, act, call, list } = startCore()
    const stable = install(home, '1')
    home.link('.claude/skills/tool', stable)
    await (how === 'adopted' ? act('skills.adopt') : act('skills.add', { source: stable, link: true }))
    await act('targets.switch', { ids: ['tool'], tools: ['agents'], to: 'on' })

    install(home, '2')
    if (cleanedUp) home.delete('Cellar/tool/1')
    expect(home.read('.agents/skills/tool/SKILL.md')).toContain('Version 2.')
    expect(await call('doctor.fix', { confirm: true })).toMatchObject({ status: 'unchanged' })
    expect(await list()).toMatchObject([{ id: 'tool', missing: false }])
    expect((await call('skills.show', { id: 'tool' })).path).toBe(home.path('Cellar/tool/2/skills/tool'))
  },
)

test('a skill that was adopted before given paths were kept follows its link too', async () => {
  const { home, act, call, context } = startCore()
  home.link('.claude/skills/tool', install(home, '1'))
  await act('skills.adopt')
  context.db.run('UPDATE sm_skills SET given_path = NULL')
  install(home, '2')
  expect(await call('targets.apply', { tools: ['claude-code'] })).toMatchObject({ status: 'unchanged' })
  expect(home.read('.claude/skills/tool/SKILL.md')).toContain('Version 2.')
})

test('a link that its owner makes anew at each upgrade takes the skill along', async () => {
  const { home, act, list } = startCore()
  home.link('.claude/skills/tool', home.skill('store/aaa/tool', 'Version 1.'))
  await act('skills.adopt')
  await act('targets.switch', { ids: ['tool'], tools: ['agents'], to: 'on' })
  repoint(home, '.claude/skills/tool', home.skill('store/bbb/tool', 'Version 2.'))
  home.delete('store/aaa')

  await act('doctor.fix')
  expect(home.read('.agents/skills/tool/SKILL.md')).toContain('Version 2.')
  expect(await list()).toMatchObject([{ id: 'tool', missing: false }])
})

test("a skill follows a tool's whole folder that is a link to a read-only profile", async () => {
  const { home, act, list } = startCore()
  home.skill('store/aaa/tool', 'Version 1.')
  // A clone stays in place whoever runs this; a read-only folder does not hold root back.
  home.mkdir('store/aaa/tool/.git')
  home.link('.claude/skills', home.path('store/aaa'))
  await act('skills.adopt')
  home.skill('store/bbb/tool', 'Version 2.')
  repoint(home, '.claude/skills', home.path('store/bbb'))
  home.delete('store/aaa')
  expect(await list()).toMatchObject([{ id: 'tool', kind: 'linked', missing: false }])
})

test("doctor leaves the user's own link while its skill is away, and switching it off spares the others", async () => {
  const { home, act, call } = startCore()
  home.link('.claude/skills/tool', install(home, '1'))
  await act('skills.adopt')
  home.delete('Cellar')
  await call('doctor.fix', { confirm: true })
  expect(home.isLink('.claude/skills/tool')).toBe(true)

  install(home, '2')
  await act('targets.switch', { ids: ['tool'], tools: ['agents'], to: 'on' })
  await act('targets.switch', { ids: ['tool'], tools: ['claude-code'], to: 'off' })
  expect(home.read('.agents/skills/tool/SKILL.md')).toContain('Version 2.')
})

test('a copied skill is updated from the path that it was added by', async () => {
  const { home, act } = startCore()
  await act('skills.add', { source: install(home, '1') })
  install(home, '2')
  home.delete('Cellar/tool/1')
  await act('updates.apply')
  expect(home.read(`${LIBRARY}/tool/SKILL.md`)).toContain('Version 2.')
})
