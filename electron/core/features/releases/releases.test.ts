import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const FOO = `${LIBRARY}/foo`

async function start() {
  const core = startCore()
  await core.addSkills('foo')
  const release = (tag: string, more = {}) => core.act('releases.create', { id: 'foo', tag, ...more })
  const revise = (body: string) =>
    core.act('zones.revise', { id: 'foo', text: skillText('foo', body), reason: 'Why' })
  return { ...core, release, revise }
}

test('tags are versions that only rise, and a release can be undone', async () => {
  const { act, call, release } = await start()
  for (const tag of ['3', 'latest', 'v1.2.3.4', '1.'])
    await expect(release(tag)).rejects.toMatchObject(refusal('error.notAVersion'))
  const tags = ['v1', '1.9', '1.10.0-rc.2', '1.10.0-rc.10', 'v1.10.0']
  for (const tag of tags) await release(tag, { notes: `Notes of ${tag}` })
  for (const tag of ['1.10', 'v1.9.9', '1.10.0-rc.11'])
    await expect(release(tag)).rejects.toMatchObject(refusal('error.versionNotHigher'))

  await act('log.undo')
  expect(await call('releases.list', { id: 'foo' })).toMatchObject(
    tags.slice(0, -1).map((tag, index) => ({ tag, iteration: index + 2, notes: `Notes of ${tag}` })),
  )
})

test('neither an unreviewed edit nor a change since the check is released', async () => {
  const { home, act, release } = await start()
  home.write(`${FOO}/SKILL.md`, skillText('foo', 'Edited outside.'))
  await expect(release('v1')).rejects.toMatchObject(refusal('error.reviewFirst'))
  await act('zones.approve', { id: 'foo', reason: 'Fine' })
  await expect(release('v1', { checked: 1 })).rejects.toMatchObject(refusal('error.changedSinceCheck'))
})

test('a release that changes only a script names the dependents, and one that adds a card does not', async () => {
  const { home, act, release } = await start()
  await act('skills.add', { source: home.skill('more/report', 'First use the `foo` skill.') })
  await release('v1')
  await act('cards.add', { id: 'foo', card: CARD })
  expect(codesOf((await release('v2')).notices)).not.toContain('notice.dependents')
  await act('files.save', { id: 'foo', path: 'scripts/fetch.py', text: 'print(1)\n' })
  expect(codesOf((await release('v3')).notices)).toContain('notice.dependents')
})

test('the plan shows what has changed since the last release, and whom that touches', async () => {
  const { home, act, release, revise } = await start()
  await act('skills.add', { source: home.skill('more/report', 'First use the `foo` skill.') })
  await release('v1')
  await revise('Changed.')
  const { diffs, notices } = await release('v2')
  expect(diffs).toMatchObject([{ path: 'SKILL.md', after: expect.stringContaining('Changed.') }])
  expect(notices.at(-1)).toMatchObject({ params: { skills: 'report' } })
})

test('rolling back to a release keeps what cards have learned, unless it is to be exact', async () => {
  const { home, act, call, release, revise } = await start()
  const cards = async () =>
    (await call('cards.list', { id: 'foo' })).map(({ slug, retired, solution }) => [slug, retired, solution])
  for (const title of ['Edited', 'Lost', 'Retired'])
    await act('cards.add', { id: 'foo', card: { ...CARD, title } })
  await release('v1.0.0')
  const [released, method] = [home.tree(FOO), home.read(`${FOO}/SKILL.md`)]
  await revise('A bad idea.')
  await act('files.save', { id: 'foo', path: 'scripts/a.py', text: 'pass' })
  await act('files.delete', { id: 'foo', path: 'references/lesson-lost.md' })
  await act('cards.edit', { id: 'foo', slug: 'edited', card: { solution: 'Better' } })
  await act('cards.retire', { id: 'foo', slug: 'retired' })
  await act('cards.add', { id: 'foo', card: { ...CARD, title: 'New' } })
  const latest = home.tree(FOO)

  const plan = await act('releases.rollback', { id: 'foo', tag: '1.0' })
  expect(plan.notices).toMatchObject([
    { code: 'release.cardsKept', params: { cards: 'edited, new, retired' } },
  ])
  expect([home.read(`${FOO}/SKILL.md`), home.has(`${FOO}/scripts`)]).toEqual([method, false])
  expect(await cards()).toEqual([
    ['edited', false, 'Better'],
    ['lost', false, CARD.solution],
    ['new', false, CARD.solution],
    ['retired', true, CARD.solution],
  ])
  expect(home.read(`${FOO}/references/LESSONS.md`)).toMatch(/lesson-lost[^]*lesson-new/)
  await act('log.undo')
  expect(home.tree(FOO)).toEqual(latest)

  const exact = await act('releases.rollback', { id: 'foo', tag: 'v1', exact: true })
  expect(codesOf(exact.consents)).toContain('release.cardsGoBack')
  expect(home.tree(FOO)).toEqual(released)
  await expect(act('releases.rollback', { id: 'foo', tag: 'v2' })).rejects.toMatchObject(
    refusal('error.noSuchRelease'),
  )
})
