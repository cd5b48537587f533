import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '../../../../test-support/core.ts'
import { Home, skillText } from '../../../../test-support/home.ts'
import { Upstream } from '../../../../test-support/upstream.ts'

const STEPS = ['Build the image.', 'Run the tests.', 'Push it.', 'Watch the graphs.', 'Announce it.']
const text = (edits = {}, name = 'deploy') =>
  skillText(name, Object.assign([...STEPS], edits).join('\n\n'), 'Use to ship a release.')
const [ENTRY, LIVE] = ['skills/deploy/SKILL.md', `${LIBRARY}/deploy`]

async function start(files = {}) {
  const started = startCore()
  const { home, act, call } = started
  const upstream = new Upstream(home, { [ENTRY]: text(), ...files })
  await act('skills.add', { source: 'acme/skills', skills: ['deploy'] })
  const edit = (edits) => act('zones.revise', { id: 'deploy', text: text(edits), reason: 'Ours' })
  const state = async () => (await call('updates.check', { ids: ['deploy'] })).skills[0].state
  const waiting = async () => (await call('review.list', {})).find(({ kind }) => kind === 'incoming')
  return { ...started, upstream, edit, state, waiting, entry: () => home.read(`${LIVE}/SKILL.md`) }
}

test('an update keeps cards, added files and local edits, asks first, and can be undone', async () => {
  const { home, act, call, upstream, edit, entry, state } = await start({
    'skills/deploy/old.md': 'old',
    'skills/deploy/dropped.md': 'x',
  })
  await edit({ 0: 'Build our image.' })
  await act('cards.add', { id: 'deploy', card: CARD })
  home.write(`${LIVE}/references/mine.md`, 'mine')
  home.delete(`${LIVE}/dropped.md`)
  const revision = upstream.commit({
    [ENTRY]: text({ 3: 'Watch the alerts.' }),
    'skills/deploy/old.md': null,
    'skills/deploy/references/new.md': 'new',
  })
  expect(await state()).toBe('available')
  const before = home.tree(LIBRARY)

  const asked = await call('updates.apply', {})
  expect([asked.status, asked.plan.diffs.length]).toEqual(['needs-consent', 3])
  expect(home.tree(LIBRARY)).toEqual(before)
  await act('updates.apply', { expectedPlan: asked.plan.digest })
  expect(entry()).toMatch(/Build our image[^]*Watch the alerts/)
  expect(home.list(`${LIVE}/references`)).toEqual(expect.arrayContaining(['mine.md', 'new.md']))
  expect([home.has(`${LIVE}/old.md`), home.has(`${LIVE}/dropped.md`)]).toEqual([false, false])
  expect(await call('skills.show', { id: 'deploy' })).toMatchObject({
    cardCount: 1,
    protection: 'approved',
    origin: { revision },
  })
  expect(await state()).toBe('current')

  await act('log.undo')
  expect(home.tree(LIBRARY)).toEqual(before)
  expect(await state()).toBe('available')
})

test('a conflict leaves the live skill untouched until it is settled without markers', async () => {
  const { home, act, call, upstream, edit, entry, waiting, state } = await start()
  await edit({ 2: 'Push it to staging.' })
  upstream.commit({
    [ENTRY]: text({ 2: 'Push it twice.', 4: 'Tell everyone.' }),
    'skills/deploy/new.md': 'new',
  })
  const before = home.tree(LIBRARY)
  expect(codesOf((await act('updates.apply')).failures)).toEqual(['error.updateConflict'])
  expect(home.tree(LIBRARY)).toEqual(before)

  const { key, conflicts } = await waiting()
  const accept = (settlements) => call('incoming.accept', { key, settlements, confirm: true })
  expect(conflicts[0].merged).toMatch(
    /<{7}.*\nPush it to staging.\n[^]*Push it twice.\n>{7}[^]*Tell everyone/,
  )
  await expect(accept({})).rejects.toMatchObject(refusal('error.unsettled'))
  await expect(accept({ 'SKILL.md': { text: conflicts[0].merged } })).rejects.toMatchObject(
    refusal('error.markersRemain'),
  )
  await expect(
    accept({ 'SKILL.md': { text: conflicts[0].merged.replaceAll(/^[<>]{7}.*\n/gm, '') } }),
  ).rejects.toMatchObject(refusal('error.markersRemain'))
  expect(home.tree(LIBRARY)).toEqual(before)

  await accept({
    'SKILL.md': { text: conflicts[0].merged.replace(/<{7}[^]*>{7}.*/, 'Push it to staging twice.') },
  })
  expect(entry()).toMatch(/staging twice[^]*Tell everyone/)
  expect(home.read(`${LIVE}/new.md`)).toBe('new')
  expect([await call('review.list', {}), await state()]).toEqual([[], 'current'])
})

test("keeping mine in a conflict still takes the file's other changes", async () => {
  const { act, upstream, edit, entry, waiting } = await start()
  await edit({ 0: 'Build our image.', 2: 'Push it to staging.' })
  upstream.commit({ [ENTRY]: text({ 2: 'Push it twice.', 4: 'Tell everyone.' }) })
  await act('updates.apply')
  const { key } = await waiting()
  await act('incoming.accept', { key, settlements: { 'SKILL.md': { take: 'mine' } } })
  expect(entry()).toMatch(/our image[^]*to staging[^]*Tell everyone/)
  await act('log.undo')
  await act('incoming.accept', { key, settlements: { 'SKILL.md': { take: 'theirs' } } })
  expect(entry()).toMatch(/our image[^]*Push it twice[^]*Tell everyone/)
})

test.each([
  ['edited here and removed there', 'mine', null],
  ['removed here and edited there', null, 'theirs'],
  ['binary and changed by both', '\0mine', '\0theirs'],
])('a file that is %s is a conflict', async (_, mine, theirs) => {
  const { home, act, upstream, waiting } = await start({ 'skills/deploy/file': 'base' })
  if (mine === null) home.delete(`${LIVE}/file`)
  else home.write(`${LIVE}/file`, mine)
  upstream.commit({ 'skills/deploy/file': theirs })
  const read = () => (home.has(`${LIVE}/file`) ? home.read(`${LIVE}/file`) : null)
  await act('updates.apply')
  expect(read()).toBe(mine)
  await act('incoming.accept', { key: (await waiting()).key, settlements: { file: { take: 'theirs' } } })
  expect(read()).toBe(theirs)
})

test('a skill with Windows line endings and litter reads as untouched', async () => {
  const { home, act, upstream, state, entry } = await start({ 'skills/deploy/notes.md': 'one\ntwo\n' })
  expect(await state()).toBe('current')
  for (const file of ['SKILL.md', 'notes.md'])
    home.write(`${LIVE}/${file}`, home.read(`${LIVE}/${file}`).replaceAll('\n', '\r\n'))
  for (const litter of ['.DS_Store', '__pycache__/a.pyc']) home.write(`${LIVE}/${litter}`, 'x')
  expect(await state()).toBe('current')

  upstream.commit({ [ENTRY]: text({ 1: 'Run all tests.' }), 'skills/deploy/notes.md': null })
  expect((await act('updates.apply')).failures).toEqual([])
  expect(entry()).toContain('Run all tests.')
  expect(home.has(`${LIVE}/notes.md`)).toBe(false)
})

test('an update does not approve an outside edit along the way', async () => {
  const { home, act, call, upstream, entry } = await start()
  home.write(`${LIVE}/SKILL.md`, text({ 0: 'Skip the build.' }))
  upstream.commit({ [ENTRY]: text({ 4: 'Tell everyone.' }) })
  await act('updates.apply')
  expect(entry()).toBe(text({ 0: 'Skip the build.', 4: 'Tell everyone.' }))
  expect((await call('skills.show', { id: 'deploy' })).protection).toBe('changed')
  await act('zones.revert', { id: 'deploy' })
  expect(entry()).toBe(text({ 4: 'Tell everyone.' }))
})

const OTHER = skillText('taxes', 'Collect the receipts.')

test.each([
  ['moved', { 'skills/deploy': null, 'ops/deploy/SKILL.md': text({ 4: 'New.' }) }, 'ops/deploy'],
  ['moved to the root', { skills: null, 'SKILL.md': text({ 4: 'New.' }) }, '.'],
  [
    'moved, leaving a signpost of the same name',
    { [ENTRY]: skillText('deploy', 'See ops.', 'Moved.'), 'ops/deploy/SKILL.md': text({ 4: 'New.' }) },
    'ops/deploy',
  ],
  ['renamed in place', { [ENTRY]: text({ 4: 'New.' }, 'ship') }, 'skills/deploy'],
  [
    'moved, with another skill in its place',
    { [ENTRY]: OTHER, 'ops/deploy/SKILL.md': text({ 4: 'New.' }) },
    'ops/deploy',
  ],
])('a skill that upstream has %s is followed', async (_, files, path) => {
  const { act, call, upstream, entry } = await start()
  upstream.commit(files)
  await act('updates.apply')
  expect(entry()).toMatch(/Build the image[^]*New\./)
  expect((await call('skills.show', { id: 'deploy' })).origin.path).toBe(path)
})

test.each([
  ['removed', { 'skills/deploy': null, 'README.md': 'Gone' }],
  ['replaced by another skill', { [ENTRY]: OTHER }],
  ['replaced by a folder of skills', { [ENTRY]: null, 'skills/deploy/aws/SKILL.md': OTHER }],
  [
    'removed, while an unrelated namesake appears',
    { 'skills/deploy': null, 'army/deploy/SKILL.md': skillText('deploy', 'March at dawn.') },
  ],
  [
    'copied to two places',
    { 'skills/deploy': null, 'a/deploy/SKILL.md': text({ 4: 'A.' }), 'b/deploy/SKILL.md': text({ 4: 'B.' }) },
  ],
])('a skill that upstream has %s stays as it is', async (_, files) => {
  const { home, call, upstream, state } = await start()
  upstream.commit(files)
  const before = home.tree(LIBRARY)
  const { plan } = await call('updates.apply', { confirm: true })
  expect(codesOf(plan.notices)).toContain('notice.goneUpstream')
  expect([home.tree(LIBRARY), await state()]).toEqual([before, 'gone'])
})

test('new siblings are shown, but not those that were passed over at install', async () => {
  const { home, act, call, upstream } = await start({ 'skills/taxes/SKILL.md': OTHER })
  upstream.commit({ 'skills/lint/SKILL.md': skillText('lint') })
  const { newSiblings } = await call('updates.check', {})
  expect(newSiblings).toMatchObject([{ name: 'lint', path: 'skills/lint' }])
  await act('skills.add', { source: newSiblings[0].source, skills: [newSiblings[0].path] })
  expect([home.list(LIBRARY), (await call('updates.check', {})).newSiblings]).toEqual([
    ['deploy', 'lint'],
    [],
  ])
})

test('100 skills from 10 repositories take one fetch each; a dead one stops no other, and cancelling changes nothing', async () => {
  const home = new Home()
  const { act, core } = startCore(home, { GIT_TRACE: home.path('trace.log') })
  const namesIn = (repository) => Array.from({ length: 10 }, (_, index) => `r${repository}-s${index}`)
  for (let repository = 0; repository < 10; repository++) {
    const names = namesIn(repository)
    const upstream = new Upstream(
      home,
      Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name)])),
      `acme/r${repository}`,
    )
    await act('skills.add', { source: upstream.url })
    upstream.commit(Object.fromEntries(names.map((name) => [`${name}/new.md`, 'new'])))
  }
  home.delete('hub/acme/r3')
  const before = home.tree(LIBRARY)
  const cancel = new AbortController()
  const onProgress = ({ stage, done }) => stage === 'fetching' && done === 5 && cancel.abort()
  await expect(
    core.call('updates.apply', { confirm: true }, { signal: cancel.signal, onProgress }),
  ).rejects.toMatchObject(refusal('error.cancelled'))
  expect(home.tree(LIBRARY)).toEqual(before)

  // What the cancelled update had downloaded would spare some of the fetches.
  home.delete('.skills-manager/state/cache')
  home.delete('trace.log')
  const plan = await act('updates.apply')
  expect(home.read('trace.log').match(/built-in: git fetch/g)).toHaveLength(10)
  expect([plan.summary.params.count, codesOf(plan.failures)]).toEqual([90, ['error.fetchFailed']])
}, 60_000)

test.each([
  ['global', '.agents/.skill-lock.json', '.agents/skills', undefined],
  ["project's", 'app/skills-lock.json', 'app/.claude/skills', '~/app'],
])(
  "an adopted skill gets its origin from the skills CLI's %s lock file, and updates keep its edits",
  async (_, lock, folder, project) => {
    const { home, act, call } = startCore()
    const upstream = new Upstream(home, {
      [ENTRY]: text(),
      'skills/deploy/a.md': 'a1',
      'skills/deploy/b.md': 'b1',
    })
    upstream.commit({ [ENTRY]: text({ 4: 'New.' }), 'skills/deploy/a.md': 'a2' })
    for (const tool of ['.codex', '.claude']) home.mkdir(tool)
    for (const [file, content] of Object.entries({ 'SKILL.md': text(), 'a.md': 'a1', 'b.md': 'b1' }))
      home.write(`${folder}/deploy/${file}`, content)
    home.write(`${folder}/deploy/mine.md`, 'mine')
    home.write(
      lock,
      JSON.stringify({
        version: 3,
        skills: { deploy: { source: 'acme/skills', sourceType: 'github', skillPath: ENTRY }, broken: 7 },
      }),
    )
    if (project) await act('projects.add', { path: project })

    await act('skills.adopt', { project })
    expect((await call('skills.show', { id: 'deploy' })).origin).toMatchObject({
      url: 'https://github.com/acme/skills',
      path: 'skills/deploy',
    })
    await act('updates.apply')
    expect(['SKILL.md', 'a.md', 'mine.md'].map((file) => home.read(`${LIVE}/${file}`))).toEqual([
      text({ 4: 'New.' }),
      'a2',
      'mine',
    ])
  },
)

test('a source that is attached to an edited skill never overwrites the edit', async () => {
  const { home, act, call } = startCore()
  const upstream = new Upstream(home, { [ENTRY]: text({ 4: 'New.' }) })
  await act('skills.create', { name: 'lone' })
  home.write('mine/deploy/SKILL.md', text({ 0: 'Mine.' }))
  await act('skills.add', { source: '~/mine' })
  await expect(call('updates.apply', { ids: ['lone'] })).rejects.toMatchObject(refusal('error.noOrigin'))
  await expect(call('sources.attach', { id: 'lone', source: upstream.url })).rejects.toMatchObject(
    refusal('error.notFoundInSource'),
  )

  await act('sources.attach', { id: 'deploy', source: upstream.url })
  expect(codesOf((await act('updates.apply')).failures)).toEqual(['error.updateConflict'])
  expect(home.read(`${LIVE}/SKILL.md`)).toBe(text({ 0: 'Mine.' }))
  await act('sources.detach', { id: 'deploy' })
  expect(await call('review.list', {})).toEqual([])
})
