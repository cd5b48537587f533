import { expect, test } from 'vitest'
import { writeClaudeTurn } from '#support/captures.ts'
import { codesOf, LIBRARY, NOW, startCore } from '#support/core.ts'
import { DAY_MS } from '#shared/score.ts'

/** Three namesakes are adopted, and the edits that set them apart are then taken back. */
async function withTwins() {
  const core = startCore()
  const { home, act, list } = core
  for (const folder of ['.claude', '.cursor', '.agents'])
    home.skill(`${folder}/skills/pages`, `Of ${folder}.`)
  await list()
  await act('skills.adopt', {})
  for (const id of ['pages-2', 'pages-3']) {
    await act('zones.protect', { id, protect: false, reason: 'To edit it' })
    home.write(`${LIBRARY}/${id}/SKILL.md`, home.read(`${LIBRARY}/pages/SKILL.md`))
  }
  writeClaudeTurn(home, NOW - 29 * DAY_MS, [])
  writeClaudeTurn(home, NOW - DAY_MS, [{ tool: 'Skill', input: { skill: 'pages' } }])
  expect(await list()).toHaveLength(3)
  return core
}

test('identical skills in the library become one, with the places, presets, tags and uses of all', async () => {
  const { home, act, call, list } = await withTwins()
  await act('presets.create', { name: 'web', ids: ['pages-2', 'pages-3'] })
  for (const id of ['pages-2', 'pages-3']) await act('skills.annotate', { ids: [id], addTags: [id] })
  home.skill('.gemini/skills/pages')
  home.write('.gemini/skills/pages/SKILL.md', home.read(`${LIBRARY}/pages/SKILL.md`))
  const summary = async () => (await list()).map(({ id, tags, signals }) => [id, tags, signals.usage.raw])
  const before = await summary()

  await act('tools.tidy', {})
  expect(await summary()).toEqual([['pages', ['pages-2', 'pages-3'], 1]])
  for (const folder of ['.claude', '.cursor', '.agents'])
    expect(home.read(`${folder}/skills/pages/SKILL.md`)).toBe(home.read(`${LIBRARY}/pages/SKILL.md`))
  expect((await call('presets.list', {})).find(({ name }) => name === 'web')?.members).toMatchObject([
    { id: 'pages' },
  ])
  expect((await call('tools.tidy', { confirm: true })).status).toBe('unchanged')

  await act('log.undo', {})
  expect(await summary()).toEqual(before)
})

test('tidying one tool merges the identical skills that it sees, and no others', async () => {
  const { home, call } = await withTwins()
  await call('tools.tidy', { confirm: true, tools: ['roo'] })
  expect(home.list(LIBRARY)).toHaveLength(3)
  await call('tools.tidy', { confirm: true, tools: ['cursor'] })
  expect(home.list(LIBRARY)).toEqual(['pages'])
})

test('an identical skill with packages installed in it stays, and the plan says so', async () => {
  const { home, call, list } = await withTwins()
  home.write(`${LIBRARY}/pages-3/.venv/pyvenv.cfg`, 'home = /usr/bin')
  await list()
  const { tidy } = await call('tools.tidy', { confirm: true })
  expect(codesOf(tidy.lines)).toContain('tidy.twinsStay')
  expect(home.list(LIBRARY)).toEqual(['pages', 'pages-3'])
})
