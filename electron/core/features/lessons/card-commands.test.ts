import { relative } from 'node:path'
import { expect, test } from 'vitest'
import { searchCards } from '#shared/card-search.ts'
import { CARD, LIBRARY, refusal, startCore } from '#support/core.ts'

const SHORT = { title: 'Drain first', solution: 'Drain the node, then restart it.' }
const FILE = 'references/lesson-drain-first.md'
const TEXT = '# Drain first\n\n## Solution\n\nDrain the node, then restart it.\n'

test('a title and a solution make a whole card, whose details can be added and removed', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  await act('cards.add', { id: 'foo', card: SHORT })
  const read = () => home.read(`${LIBRARY}/foo/${FILE}`)
  expect(read()).toBe(TEXT)
  expect(JSON.stringify(await call('lint.run', { targets: ['foo'] }))).not.toContain('card-incomplete')

  const edit = (card) => act('cards.edit', { id: 'foo', slug: 'drain-first', card })
  await edit({ source: 'An outage', problem: 'Lost requests' })
  await edit({ scenario: 'A restart' })
  expect(read().match(/(?<=^## ).*/gm)).toEqual(['Scenario', 'Problem', 'Solution', 'Source'])
  await edit({ scenario: '', problem: '', source: '' })
  expect(read()).toBe(TEXT)
  await expect(edit({ solution: '' })).rejects.toMatchObject(refusal('error.badInput'))
})

test('a line of the solution that looks like another field stays in the solution', async () => {
  const { act, call, addSkills } = startCore()
  await addSkills('foo')
  const card = async () => (await call('cards.list', { id: 'foo' }))[0]
  const edit = (changes) => act('cards.edit', { id: 'foo', slug: 'drain-first', card: changes })
  await act('cards.add', { id: 'foo', card: { ...SHORT, solution: 'Set:\nsource: ./env' } })
  expect(await card()).toMatchObject({ solution: 'Set:\nsource: ./env', source: '' })
  const solution = 'Ask:\n**Problem**: which?\nsource: ./env'
  await edit({ solution, source: 'Me' })
  await edit({ source: '' })
  expect(await card()).toMatchObject({ solution, problem: '', source: '', extra: '' })
})

test('the first card adopts a skill with its copies, and one undo takes both back', async () => {
  const { home, act, call } = startCore()
  const places = ['.claude/skills/foo', '.cursor/skills/foo']
  for (const place of places) {
    home.skill(place)
    home.write(`${place}/references/lesson-drain-first.md`, '# Older\n\nSolution: Wait\n')
    home.write(`${place}/references/LESSONS.md`, '# Mine\n')
  }
  await call('app.scan', {})
  const before = home.tree()
  expect(await call('cards.add', { id: 'foo', card: SHORT })).toMatchObject({ status: 'needs-consent' })
  expect(home.tree()).toEqual(before)

  const { plan } = await call('cards.add', { id: 'foo', card: SHORT, confirm: true })
  expect(plan.summary.code).toBe('op.addCard')
  expect(await call('skills.list', {})).toMatchObject([{ id: 'foo', kind: 'library' }])
  for (const place of [`${LIBRARY}/foo`, ...places]) {
    expect(home.read(`${place}/references/lesson-drain-first-2.md`)).toBe(TEXT)
    expect(home.read(`${place}/references/LESSONS.md`)).toMatch(/^# Mine\n[^]*Drain first[^]*Older/)
  }
  await act('log.undo', {})
  expect(home.tree()).toEqual(before)
})

test('a tool that needs a copy gets the first card too', async () => {
  const { home, act, call } = startCore()
  const { globalDir } = (await call('tools.list', {})).find(({ defaultMode }) => defaultMode === 'copy')
  const place = `${relative(home.path(), globalDir)}/foo`
  home.skill(place)
  await call('app.scan', {})
  const before = home.tree()
  await act('cards.add', { id: 'foo', card: SHORT })
  expect(await call('skills.show', { id: 'foo' })).toMatchObject({ places: [{ how: 'copy' }] })
  expect(home.read(`${place}/${FILE}`)).toBe(TEXT)
  await act('log.undo', {})
  expect(home.tree()).toEqual(before)
})

test('a first card goes to the library’s identical skill, if there is one', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  home.skill('.claude/skills/foo')
  await call('app.scan', {})
  const { id } = (await call('skills.list', {})).at(-1)
  await act('cards.add', { id, card: SHORT })
  expect(await call('cards.all', {})).toMatchObject([{ ...SHORT, skill: 'foo' }])
})

test('a plugin’s skill takes no card, and the copy that the refusal suggests does', async () => {
  const { home, act, call } = startCore()
  const installPath = home.path('.claude/plugins/cache/kit')
  home.skill('.claude/plugins/cache/kit/skills/tool')
  home.write(
    '.claude/plugins/installed_plugins.json',
    JSON.stringify({ version: 2, plugins: { 'kit@market': [{ installPath }] } }),
  )
  await call('app.scan', {})
  const { path } = await call('skills.show', { id: 'kit:tool' })
  await expect(call('cards.add', { id: 'kit:tool', card: SHORT })).rejects.toMatchObject(
    refusal('cards.vendorSkill', { path }),
  )
  await act('skills.add', { source: path })
  await act('cards.add', { id: 'tool', card: SHORT })
  expect(home.read(`${LIBRARY}/tool/${FILE}`)).toBe(TEXT)
})

test('a note adopts its skill too', async () => {
  const { home, act, call } = startCore()
  home.skill('.claude/skills/foo')
  await call('app.scan', {})
  await act('notes.add', { id: 'foo', text: 'The disk was full' })
  expect(await call('lessons.list', { id: 'foo' })).toMatchObject({ notes: [{ text: 'The disk was full' }] })
  expect(await call('skills.list', {})).toMatchObject([{ kind: 'library' }])
})

test('all cards are listed, adopted or not, and found by their words in either language', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo', 'bar')
  home.skill('.claude/skills/loose')
  home.write(
    '.claude/skills/loose/references/lesson-a.md',
    '# 先迁移\n\n方案：数据库连接容易超时，先跑迁移\n',
  )
  await call('app.scan', {})
  await act('cards.add', { id: 'foo', card: { title: 'Check quotas', solution: 'Or the drain stalls' } })
  await act('cards.add', { id: 'bar', card: CARD })
  const find = async (words: string, retired = false) =>
    searchCards(await call('cards.all', { retired }), words).map(({ skill }) => skill)
  expect(await find('drain')).toEqual(['bar', 'foo'])
  expect(await find('foo drain')).toEqual(['foo'])
  expect(await find('连接超时')).toEqual(['loose'])
  await act('cards.retire', { id: 'bar', slug: 'drain-first' })
  expect([await find('drain'), await find('drain', true)]).toEqual([['foo'], ['bar', 'foo']])
})
