import { expect, test } from 'vitest'
import { rowsOf } from '#shared/model/matrix.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { codesOf, LIBRARY, NOW, startCore } from '#support/core.ts'

const CLAUDE = { tools: ['claude-code'] }

/** Claude Code has two skills of its own and a plugin's, and the library has `a`. */
async function livedIn() {
  const world = startCore()
  const { home, act, call } = world
  for (const name of ['own', 'other']) home.skill(`.claude/skills/${name}`)
  home.skill('.claude/plugins/cache/kit/skills/review')
  const plugins = { 'kit@local': [{ scope: 'user', installPath: home.path('.claude/plugins/cache/kit') }] }
  home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ version: 2, plugins }))
  home.write('.claude/settings.json', JSON.stringify({ enabledPlugins: { 'kit@local': true } }))
  await world.addSkills('a')
  await act('presets.create', { name: 'daily', ids: ['a'] })
  const cell = async (id: string, where: { tools: string[]; project?: string } = CLAUDE) =>
    rowsOf(await call('targets.matrix', where))(id)[0]
  return { ...world, cell }
}

test('the skills beside a preset stay and are named, and with `only` they leave the list but not the disk', async () => {
  const { home, act, cell } = await livedIn()
  const { notices } = await act('targets.apply', { ...CLAUDE, presets: ['daily'] })
  expect(notices).toMatchObject([
    { code: 'notice.othersStay', params: { skills: 'other, own' } },
    { code: 'notice.pluginsStay', params: { count: 1 } },
  ])
  const before = home.tree()

  const { effects } = await act('targets.apply', { ...CLAUDE, presets: ['daily'], only: true })
  expect(effects[0]?.removed.map(({ id }) => id).sort()).toEqual(['other', 'own'])
  expect([await cell('a'), await cell('own'), home.has('.claude/skills/own/SKILL.md')]).toEqual([
    'on',
    'typed-only',
    true,
  ])
  await act('log.undo')
  expect(home.tree()).toEqual(before)
})

test('a hidden skill is listed again when it joins the preset, but not one that the user switched off', async () => {
  const { home, act, cell } = await livedIn()
  home.write('.claude/settings.json', JSON.stringify({ skillOverrides: { other: 'off' } }))
  await act('targets.apply', { ...CLAUDE, presets: ['daily'], only: true })

  const { notices } = await act('presets.edit', { name: 'daily', add: ['own', 'other'] })
  expect([await cell('own'), await cell('other')]).toEqual(['on', 'off'])
  expect(notices).toContainEqual({
    code: 'notice.membersOff',
    params: { tool: 'Claude Code', skills: 'other' },
  })

  await act('presets.edit', { name: 'daily', remove: ['own'] })
  expect([await cell('own'), home.has(`${LIBRARY}/own/SKILL.md`)]).toEqual(['absent', true])
})

test('after tidying, a preset lists its own members again and no others, and says which hidden ones it unlinks', async () => {
  const { home, act, cell } = await livedIn()
  writeClaudeTurn(home, NOW, [{ tool: 'Skill', input: { skill: 'kit:review' } }])
  await act('skills.adopt')
  await act('tools.tidy', CLAUDE)
  await act('presets.create', { name: 'mine', ids: ['own'] })
  expect(await cell('own')).toBe('typed-only')

  await act('targets.apply', { ...CLAUDE, presets: ['Found in Claude Code', 'mine'] })
  expect([await cell('own'), await cell('other')]).toEqual(['on', 'typed-only'])
  const { notices } = await act('targets.apply', { ...CLAUDE, presets: ['mine'] })
  expect(notices).toContainEqual({
    code: 'notice.typedOnlyLeave',
    params: { tool: 'Claude Code', count: 1, skills: 'other' },
  })
})

test('a Top N names the found skills that it leaves out, or adopts them', async () => {
  const { home, act } = await livedIn()
  writeClaudeTurn(home, NOW, [{ tool: 'Skill', input: { skill: 'own' } }])
  await act('presets.create', { name: 'top', top: 5 })
  const input = { presets: ['top'], tools: ['gemini-cli'] }
  expect(codesOf((await act('targets.apply', input)).notices)).toContain('notice.topNotAdopted')

  await act('targets.apply', { ...input, adopt: true })
  expect(home.list('.gemini/skills')).toEqual(['own'])
  expect([home.isLink('.claude/skills/own'), home.isLink('.claude/skills/other')]).toEqual([true, false])
})

test('a Top N that adopts from the tool that it is applied to needs no other preset', async () => {
  const { home, act, call } = await livedIn()
  writeClaudeTurn(home, NOW, [{ tool: 'Skill', input: { skill: 'own' } }])
  await act('presets.create', { name: 'top', top: 5 })
  await act('targets.apply', { ...CLAUDE, presets: ['top'], adopt: true })
  expect(home.isLink('.claude/skills/own')).toBe(true)
  expect((await call('presets.list', {})).map(({ name }) => name)).toEqual(['daily', 'top'])
})

test("a plugin's skill joins a preset as a copy, which reaches the preset's tools", async () => {
  const { home, act, call } = await livedIn()
  await act('targets.apply', { presets: ['daily'], tools: ['codex'] })
  const before = home.tree()
  const { consents } = await act('presets.edit', { name: 'daily', add: ['kit:review'] })
  expect(codesOf(consents)).toEqual(['consent.copyFromPlugin'])
  expect(home.tree('.agents/skills/review/')).toEqual(home.tree('.claude/plugins/cache/kit/skills/review'))
  expect(await call('presets.list', {})).toMatchObject([{ listed: ['a', 'review'] }])
  await act('log.undo')
  expect(home.tree()).toEqual(before)
})

test("a cell can be switched on for another tool's skill, and a project shows what it gets from the global folder", async () => {
  const { home, act, cell } = await livedIn()
  const project = home.mkdir('app')
  const inProject = { tools: ['codex'], project }
  expect([await cell('own', { ...CLAUDE, project }), await cell('own', inProject)]).toEqual([
    'global',
    'absent',
  ])

  await act('targets.switch', { ...inProject, ids: ['own'], to: 'on', adopt: true })
  expect([await cell('own', inProject), await cell('own', { tools: ['codex'] }), await cell('own')]).toEqual([
    'on',
    'absent',
    'on',
  ])
})
