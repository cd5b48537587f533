import { cpSync, lstatSync, renameSync, symlinkSync, utimesSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, startCore } from '../../../../test-support/core.ts'
import { skillText, type Home } from '../../../../test-support/home.ts'
import { skillsCli, withoutPauses } from '../../../../test-support/skills-cli.ts'
import { posixTest } from '../../../../test-support/systems.ts'
import { Upstream } from '../../../../test-support/upstream.ts'

const STEPS = ['Build the image.', 'Run the tests.', 'Push it.', 'Watch the graphs.', 'Announce it.']
const text = (edits = {}) =>
  skillText('deploy', Object.assign([...STEPS], edits).join('\n\n'), 'Use to ship.')
const ENTRY = 'skills/deploy/SKILL.md'

/** Installs `deploy` with the `skills` command, adopts it, edits it and gives it a card. */
async function start({ global = false, locked = true, flags = [] as string[], inGit = false } = {}) {
  const started = startCore()
  const { home, act, clock } = started
  const tick = () => (clock.now = Date.now())
  for (const folder of ['.claude', '.codex', 'app/.claude']) home.mkdir(folder)
  const upstream = new Upstream(
    home,
    { [ENTRY]: text(), ...(!inGit && { 'skills/deploy/metadata.json': '{}' }) },
    'acme/skills.git',
  )
  const source = global && locked ? home.path(upstream.folder) : upstream.url
  const options = ['--agent', 'claude-code', 'codex', ...flags, ...(global ? ['--global'] : [])]
  const hurry = withoutPauses()
  const install = (edits = {}, from = source, folder = 'app') => {
    if (Object.keys(edits).length > 0) upstream.commit({ [ENTRY]: text(edits) })
    skillsCli(home, folder, 'add', from, ...options)
    if (!locked) hurry(home.path('.agents/skills/deploy'), home.path('.claude/skills/deploy'))
    tick()
  }
  install()
  if (inGit) for (const args of [['init'], ['add', '.']]) home.git('app', ...args)
  const scope = global ? {} : { project: '~/app' }
  await act('skills.adopt', scope)
  await act('zones.revise', { id: 'deploy', text: text({ 0: 'Ours.' }), reason: 'Ours' })
  await act('cards.add', { id: 'deploy', card: CARD })
  const seenBy = (tool: string) => `${global ? '' : 'app/'}${tool}/skills/deploy`
  const rows = async () => (await started.list()).map(({ id, update }) => [id, update])
  const expectMerged = async (pattern: RegExp) => {
    for (const tool of ['.claude', '.agents']) {
      expect(home.read(`${seenBy(tool)}/SKILL.md`)).toMatch(pattern)
      expect(home.has(`${seenBy(tool)}/references/LESSONS.md`)).toBe(true)
    }
    expect(await rows()).toEqual([['deploy', expect.toBeOneOf(['current', null])]])
    expect(await started.call('skills.show', { id: 'deploy' })).toMatchObject({ cardCount: 1 })
    expect(await started.call('review.list', {})).not.toContainEqual(
      expect.objectContaining({ kind: 'incoming' }),
    )
  }
  return { ...started, upstream, install, scope, seenBy, rows, expectMerged, tick }
}

test.each([
  ['in a project', {}, 'updates.apply'],
  ['globally, as copies', { global: true, flags: ['--copy'] }, 'skills.adopt'],
  ['globally, with no lock entry', { global: true, locked: false }, 'updates.apply'],
])(
  'installing an adopted skill again %s is an update that keeps edits and cards',
  async (_, how, command) => {
    const { home, act, install, rows, expectMerged, seenBy } = await start(how)
    install({ 4: 'Second.' })
    expect(await rows()).toEqual([['deploy', 'available']])
    expect(codesOf((await act(command)).consents)).toContain('consent.relink')
    await expectMerged(/Ours[^]*Second/)

    await act('log.undo')
    expect(home.read(`${seenBy('.claude')}/SKILL.md`)).toBe(text({ 4: 'Second.' }))
    await act(command)
    install({ 4: 'Third.' })
    await act(command)
    await expectMerged(/Ours[^]*Third/)
  },
)

test("what the user writes in the installer's folder is merged, and outlives the next update", async () => {
  const { home, act, upstream, install, seenBy, expectMerged } = await start()
  upstream.commit({ [ENTRY]: text({ 4: 'Second.' }) })
  skillsCli(home, 'app', 'update', '--project')
  const note = `${seenBy('.agents')}/mine.md`
  home.write(note, 'Mine.')
  utimesSync(home.path(note), new Date(), new Date(Date.now() + 1000))
  await act('updates.apply')
  install({ 4: 'Third.' })
  await act('updates.apply')
  await expectMerged(/Ours[^]*Third/)
  expect(home.read(`${LIBRARY}/deploy/mine.md`)).toBe('Mine.')
})

test('after a reinstall that conflicts, agents get our version back while it waits in Review', async () => {
  const { home, act, call, install, seenBy, expectMerged } = await start({ global: true, locked: false })
  install({ 0: 'Theirs.', 4: 'Second.' })
  expect(codesOf((await act('updates.apply', { ids: ['deploy'] })).failures)).toEqual([
    'error.updateConflict',
  ])
  expect(home.read(`${seenBy('.claude')}/SKILL.md`)).toMatch(/Ours[^]*Announce/)
  const { key } = (await call('review.list', {})).find(({ kind }) => kind === 'incoming')
  await act('incoming.accept', { key, settlements: { 'SKILL.md': { take: 'mine' } } })
  await expectMerged(/Ours[^]*Second/)
  expect((await call('skills.show', { id: 'deploy' })).origin).toBeNull()
})

posixTest(
  'a skill that stayed in its folder gets back the edits and cards that the installer wrote over',
  async () => {
    const { home, act, install, rows, expectMerged } = await start({ inGit: true })
    install({ 4: 'Second.' })
    // Another skill is installed an hour later.
    utimesSync(home.path('app/skills-lock.json'), new Date(), new Date(Date.now() + 3_600_000))
    expect(await rows()).toEqual([['deploy', 'available']])
    await act('updates.apply')
    await expectMerged(/Ours[^]*Second/)
  },
)

test('an install in another project joins the skill, and a namesake from another source does not', async () => {
  const { home, act, install, rows } = await start()
  home.mkdir('other/.claude')
  await act('projects.add', { path: '~/other' })
  install({ 4: 'Second.' }, undefined, 'other')
  await act('skills.adopt', { project: '~/other' })
  expect(home.read('other/.claude/skills/deploy/SKILL.md')).toMatch(/Ours[^]*Second/)
  expect(await rows()).toEqual([['deploy', 'current']])

  install({}, new Upstream(home, { [ENTRY]: text({ 2: 'A fork.' }) }, 'rival/skills').url)
  expect(await rows()).toHaveLength(2)
})

const EDITS = {
  'in place': (home: Home, file: string) => home.write(file, text({ 0: 'Ours.' })),
  'as a new file': (home: Home, file: string) =>
    renameSync(home.write('saved', text({ 0: 'Ours.' })), home.path(file)),
  'with an old time': (home: Home, file: string) => utimesSync(home.write(file, text({ 0: 'Ours.' })), 1, 1),
}

test.each([
  ['in place', false],
  ['as a new file', false],
  ['with an old time', false],
  ['in place', true],
] as const)(
  'with no source to ask, an edit saved %s is a conflict (adopted by an older release: %s)',
  async (how, isOld) => {
    const { home, act, call, context } = startCore()
    for (const folder of ['.claude', '.codex']) home.mkdir(folder)
    const upstream = new Upstream(home, { [ENTRY]: text() })
    const hurry = withoutPauses()
    const install = () => {
      skillsCli(home, '.', 'add', upstream.url, '--global', '--agent', 'claude-code', 'codex')
      hurry(home.path('.agents/skills/deploy'), home.path('.claude/skills/deploy'))
    }
    install()
    await setTimeout(50)
    EDITS[how](home, '.agents/skills/deploy/SKILL.md')
    await act('skills.adopt')
    if (isOld) context.db.write(() => context.db.run('DELETE FROM sm_settled'))
    expect((await call('updates.apply', {})).plan.notices).toMatchObject([
      { code: 'notice.withoutSource', params: { count: 1, skills: 'deploy' } },
    ])
    upstream.commit({ [ENTRY]: text({ 4: 'Second.' }) })
    install()
    expect(codesOf((await act('updates.apply')).failures)).toEqual(['error.updateConflict'])
    expect(home.read('.claude/skills/deploy/SKILL.md')).toBe(text({ 0: 'Ours.' }))
  },
)

posixTest('an edit that came with restored dotfiles outlives an install that has a lock entry', async () => {
  const { home, act } = startCore()
  for (const folder of ['.claude/skills', '.codex']) home.mkdir(folder)
  const [folder, link] = [home.path('.agents/skills/deploy'), home.path('.claude/skills/deploy')]
  home.write('.agents/skills/deploy/SKILL.md', text({ 0: 'Ours.' }))
  symlinkSync(folder, link)
  withoutPauses()(folder, link)
  await act('skills.adopt')
  const upstream = new Upstream(home, { [ENTRY]: text({ 4: 'Second.' }) })
  skillsCli(home, '.', 'add', home.path(upstream.folder), '--global', '--agent', 'claude-code', 'codex')
  expect(codesOf((await act('updates.apply')).failures)).toEqual(['error.updateConflict'])
  expect(home.read('.claude/skills/deploy/SKILL.md')).toBe(text({ 0: 'Ours.' }))
})

test('a backup that is copied over our link is not taken for an unedited install', async () => {
  const { home, act, link, list } = startCore()
  home.mkdir('.claude')
  const upstream = new Upstream(home, { [ENTRY]: text() })
  await act('skills.add', { source: upstream.url })
  await link(['deploy'], ['claude-code'])
  home.write('backup/SKILL.md', text({ 0: 'Ours.' }))
  home.delete('.claude/skills/deploy')
  cpSync(home.path('backup'), home.path('.claude/skills/deploy'), { recursive: true })
  await list()
  upstream.commit({ [ENTRY]: text({ 4: 'Second.' }) })
  await act('updates.apply')
  expect(home.read('.claude/skills/deploy/SKILL.md')).toContain('Ours')
  await act('updates.apply')
  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toMatch(/Ours[^]*Second/)
})

test("an edit in the installer's folder is kept with the paths to shared files, though the lock file is newer", async () => {
  const { home, act, upstream, install, seenBy } = await start()
  upstream.commit({ 'shared/guide.md': 'Guide.' })
  const linked = { 2: 'Read [it](../../shared/guide.md).' }
  install(linked)
  await setTimeout(50)
  home.write(`${seenBy('.agents')}/SKILL.md`, text({ ...linked, 4: 'Mine.' }))
  utimesSync(home.path('app/skills-lock.json'), new Date(), new Date(Date.now() + 5000))
  expect((await act('updates.apply')).failures).toEqual([])
  expect((await act('updates.apply')).failures).toEqual([])
  expect(home.read(`${LIBRARY}/deploy/SKILL.md`)).toMatch(/Ours[^]*\(_shared\/shared\/guide.md\)[^]*Mine/)
  expect(home.read(`${LIBRARY}/deploy/_shared/shared/guide.md`)).toBe('Guide.')
})

test('applying a preset over a reinstall makes no second skill, and points to the update', async () => {
  const { call, install, rows } = await start({ global: true })
  install({ 4: 'Second.' })
  const presets = ['Found in Codex']
  const { plan } = await call('targets.apply', {
    presets,
    tools: ['codex'],
    onConflict: 'adopt',
    confirm: true,
  })
  expect(codesOf(plan.notices)).toContain('notice.updateReinstalled')
  expect(await rows()).toEqual([['deploy', 'available']])
})

test('a copy of ours that the installer wrote over is merged too, and stays a copy', async () => {
  const { home, act, install, rows, expectMerged, seenBy } = await start({ global: true })
  await act('targets.apply', { presets: ['Found in Codex'], tools: ['codex'], mode: 'copy' })
  install({ 4: 'Second.' })
  expect(await rows()).toEqual([['deploy', 'available']])
  await act('updates.apply')
  await expectMerged(/Ours[^]*Second/)
  expect(lstatSync(home.path(seenBy('.agents'))).isDirectory()).toBe(true)
})
