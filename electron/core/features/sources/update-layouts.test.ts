import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CARD, LIBRARY, startCore } from '../../../../test-support/core.ts'
import { skillText } from '../../../../test-support/home.ts'
import { Upstream } from '../../../../test-support/upstream.ts'

const STEPS = ['Build the image.', 'Run the tests.', 'Push it.', 'Watch the graphs.', 'Announce it.']
const text = (edits = {}) => skillText('deploy', Object.assign([...STEPS], edits).join('\n\n'))
const [ENTRY, LIVE] = ['skills/deploy/SKILL.md', `${LIBRARY}/deploy`]

async function start(files = {}, source = 'acme/skills') {
  const started = startCore()
  const { home, act, call } = started
  const upstream = new Upstream(home, { [ENTRY]: text(), ...files })
  await act('skills.add', { source, skills: ['skills/deploy'] })
  const edit = (edits) => act('zones.revise', { id: 'deploy', text: text(edits), reason: 'Ours' })
  const state = async () => (await call('updates.check', { ids: ['deploy'] })).skills[0].state
  return { ...started, upstream, edit, state, entry: () => home.read(`${LIVE}/SKILL.md`) }
}

test('a moved skill is still followed after a neighbour was added, and while its conflict waits', async () => {
  const { act, upstream, edit, state } = await start({ 'skills/lint/SKILL.md': skillText('lint') })
  upstream.commit({ 'skills/deploy': null, 'ops/deploy/SKILL.md': text({ 4: 'New.' }) })
  await act('skills.add', { source: 'acme/skills@lint' })
  expect(await state()).toBe('available')
  await edit({ 4: 'Mine.' })
  await act('updates.apply')
  expect(await state()).toBe('conflict')
})

test('a removed skill is not swapped for a namesake that was always beside it, even on another ref', async () => {
  const { act, upstream, state } = await start({ 'azure/deploy/SKILL.md': text({ 2: 'Push it to Azure.' }) })
  await act('sources.attach', { id: 'deploy', source: 'acme/skills#main' })
  upstream.commit({ 'skills/deploy': null })
  expect(await state()).toBe('gone')
})

test('SKILL.md in another letter case is the same file', async () => {
  const { home, act, upstream, edit, entry } = await start()
  await edit({ 0: 'Mine.' })
  for (const step of ['New.', 'Newer.']) {
    upstream.commit({ 'skills/deploy': null, 'skills/deploy/skill.md': text({ 4: step }) })
    expect((await act('updates.apply')).failures).toEqual([])
  }
  expect(home.list(LIVE)).toEqual(['SKILL.md'])
  expect(entry()).toMatch(/Mine\.[^]*Newer\./)
})

test('a folder that becomes a file goes to the trash with what no manifest lists', async () => {
  const { home, act, upstream } = await start({ 'skills/deploy/tool/main.py': 'pass' })
  home.write(`${LIVE}/tool/__pycache__/main.pyc`, 'x')
  const before = home.tree(LIBRARY)
  upstream.commit({ 'skills/deploy/tool/main.py': null })
  home.delete(`${upstream.folder}/skills/deploy/tool`)
  upstream.commit({ 'skills/deploy/tool': 'one file' })
  await act('updates.apply')
  expect(home.read(`${LIVE}/tool`)).toBe('one file')
  await act('log.undo')
  expect(home.tree(LIBRARY)).toEqual(before)
})

test("the source's cards join ours, even under the same name, and the index lists them all", async () => {
  const { home, act, call, upstream, state } = await start()
  await act('cards.add', { id: 'deploy', card: CARD })
  const [card, index] = ['references/lesson-drain-first.md', 'references/LESSONS.md']
  const ours = home.read(`${LIVE}/${card}`)
  upstream.commit({
    [`skills/deploy/${card}`]: ours.replace(CARD.solution, 'Ask first'),
    [`skills/deploy/${index}`]: home.read(`${LIVE}/${index}`).replace('rolling', 'slow'),
  })
  expect((await act('updates.apply')).failures).toEqual([])
  expect(home.read(`${LIVE}/references/lesson-drain-first-2.md`)).toBe(ours)
  expect(home.read(`${LIVE}/${index}`).match(/lesson-drain-first/g)).toHaveLength(2)
  expect([(await call('skills.show', { id: 'deploy' })).cardCount, await state()]).toEqual([2, 'current'])
})

test('our pointer to the cards is no conflict with a section that the source appends', async () => {
  const { act, upstream, entry } = await start()
  await act('cards.add', { id: 'deploy', card: CARD })
  await act('zones.addPointer', { id: 'deploy' })
  upstream.commit({ [ENTRY]: text({ 4: 'Tell everyone.', 5: '## Afterwards' }) })
  expect((await act('updates.apply')).failures).toEqual([])
  expect(entry()).toMatch(/Tell everyone\.\n\n## Afterwards\n\nBefore you start/)
})

test.each([
  ['removes a script', { 'skills/deploy/check.sh': null }],
  ['changes what a script links to', { 'skills/deploy/steps.txt': 'rm -r build' }],
  ['adds a nested skill', { 'skills/deploy/inner/SKILL.md': skillText('inner') }],
])('an update that %s asks first', async (_, files) => {
  const { home, act, call, upstream } = await start({
    'skills/deploy/check.sh': 'true',
    'skills/deploy/steps.txt': 'true',
  })
  home.link(`${upstream.folder}/skills/deploy/run.sh`, 'steps.txt')
  upstream.commit()
  expect((await call('updates.apply', {})).status).toBe('needs-consent')
  await act('updates.apply')
  upstream.commit(files)
  expect((await call('updates.apply', {})).status).toBe('needs-consent')
})

test('a skill that has been updated and edited moves to a fork without a conflict', async () => {
  const { home, act, upstream, edit, entry } = await start()
  upstream.commit({ [ENTRY]: text({ 4: 'New.' }) })
  await act('updates.apply')
  await edit({ 0: 'Mine.', 4: 'New.' })
  upstream.commit({ [ENTRY]: text({ 4: 'Newer.' }) })
  cpSync(home.path(upstream.folder), home.path('hub/fork/skills'), { recursive: true })
  await act('sources.attach', { id: 'deploy', source: 'fork/skills' })
  expect((await act('updates.apply')).failures).toEqual([])
  expect(entry()).toMatch(/Mine\.[^]*Newer\./)
})

test('a renamed default branch is followed, and a skill on the old name is named', async () => {
  const { act, call, upstream, state } = await start({}, 'acme/skills#main')
  upstream.git('branch', '--move', 'trunk')
  expect((await call('updates.apply', {})).plan.failures).toMatchObject([
    { code: 'error.refGone', params: { skill: 'deploy', ref: 'main' } },
  ])
  await act('sources.attach', { id: 'deploy', source: 'acme/skills' })
  expect(await state()).toBe('current')
})

test("an update reaches a tool's copy", async () => {
  const { home, act, link, upstream } = await start()
  home.mkdir('.claude')
  await link(['deploy'], ['claude-code'], { mode: 'copy' })
  upstream.commit({ [ENTRY]: text({ 4: 'New.' }) })
  await act('updates.apply')
  expect(home.read('.claude/skills/deploy/SKILL.md')).toContain('New.')
})
