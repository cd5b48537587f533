import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { cliFor } from '#support/cli.ts'
import { CARD, codesOf, LIBRARY, NOW, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const STEPS = '1. Read the diff.\n2. Run the tests.\n3. Write it up.'
const RULE = 'Flag any TODO that has no ticket.'
const EDITED = `${STEPS}\n\n## House rules\n\n${RULE}`

function start() {
  const core = startCore()
  const { home, list } = core
  const use = (folder: string) =>
    writeClaudeTurn(home, NOW - DAY_MS, [
      { tool: 'Read', input: { file_path: home.path(folder, 'SKILL.md') } },
    ])
  const type = (skill: string) => writeClaudeTurn(home, NOW - DAY_MS, [{ tool: 'Skill', input: { skill } }])
  const idAt = async (folder: string) =>
    (await list()).find(({ path }) => path === home.path(folder))?.id ?? ''
  const uses = async () =>
    Object.fromEntries(
      (await list()).map(({ id, weeklyUses }) => [id, weeklyUses.reduce((a, b) => a + b, 0)]),
    )
  const outsideLibrary = () =>
    Object.entries(home.tree()).filter(([path]) => !path.startsWith('.skills-manager'))
  return { ...core, use, type, idAt, uses, outsideLibrary }
}

async function withEditedCopy() {
  const core = start()
  core.home.skill('.claude/skills/review', STEPS)
  core.home.skill('.cursor/skills/review', STEPS)
  core.home.skill('.codex/skills/review', EDITED)
  return {
    ...core,
    edited: await core.idAt('.codex/skills/review'),
    plain: await core.idAt('.claude/skills/review'),
  }
}

test('a comparison shows the files, uses and places of both', async () => {
  const { home, call, use, list, plain, edited } = await withEditedCopy()
  home.write('.codex/skills/review/notes.md', 'More.\n')
  use('.claude/skills/review')
  await list()
  const { skills, diffs } = await call('skills.compare', { ids: [plain, edited] })
  expect(diffs.map(({ path, status }) => [path, status])).toEqual([
    ['SKILL.md', 'changed'],
    ['notes.md', 'added'],
  ])
  expect(skills).toMatchObject([
    { ownLines: 0, usage: { byTool: [{ uses: 1 }] }, places: [{}, {}], whyNotKept: null, conflicts: [] },
    { ownLines: 3, usage: { byTool: [] }, places: [{ path: home.path('.codex/skills/review') }] },
  ])
  home.write('.claude/skills/review-old/SKILL.md', skillText('review', STEPS))
  await list()
  await expect(call('skills.compare', { ids: [plain, 'review-old'] })).rejects.toMatchObject(
    refusal('compare.sameSkill'),
  )
})

test('the copy that is kept reaches every tool with all uses, and one undo gives both their own back', async () => {
  const { home, act, use, uses, plain, edited, outsideLibrary } = await withEditedCopy()
  for (const folder of ['.claude', '.claude', '.codex']) use(`${folder}/skills/review`)
  await uses()
  use('.codex/skills/review')
  const before = outsideLibrary()
  const plan = await act('skills.keepOne', { keep: plain, drop: edited })
  expect(plan.consents).toContainEqual({
    code: 'compare.linesLost',
    params: expect.objectContaining({ count: 2, lines: expect.stringContaining(RULE) }),
  })
  for (const tool of ['.claude', '.cursor', '.codex'])
    expect(home.read(`${tool}/skills/review/SKILL.md`)).toBe(skillText('review', STEPS))
  expect(await uses()).toEqual({ review: 4 })

  await act('log.undo')
  expect(outsideLibrary()).toEqual(before)
  expect(await uses()).toEqual({ [plain]: 2, [edited]: 2 })
})

test.each(['plain', 'edited'] as const)(
  'a merge into the %s copy keeps added lines, in copies too',
  async (side) => {
    const { home, act, list, outsideLibrary, ...ids } = await withEditedCopy()
    const before = outsideLibrary()
    const plan = await act('skills.keepOne', {
      keep: ids[side],
      drop: side === 'plain' ? ids.edited : ids.plain,
      merge: true,
    })
    expect(codesOf(plan.notices)).toContain('compare.nothingLost')
    for (const tool of ['.claude', '.cursor', '.codex'])
      expect(home.read(`${tool}/skills/review/SKILL.md`)).toBe(skillText('review', EDITED))
    expect(await list()).toMatchObject([{ id: 'review', protection: 'approved' }])
    await act('log.undo')
    expect(outsideLibrary()).toEqual(before)
  },
)

test('presets, switches, copies, ratings, tags, notes and cards pass to the survivor', async () => {
  const { home, act, call, addSkills, link, type, uses } = start()
  for (const tool of ['.claude', '.codex']) home.mkdir(tool)
  await addSkills('old', 'new')
  await link(['old'], ['claude-code'], { mode: 'copy' })
  await act('targets.switch', { ids: ['old'], tools: ['codex'], to: 'on' })
  await act('skills.annotate', { ids: ['old'], addTags: ['ops'], pinned: true, note: 'From old' })
  await act('skills.annotate', { ids: ['new'], note: 'From new' })
  await act('skills.rate', { id: 'old', rating: 'good' })
  await act('notes.add', { id: 'old', text: 'Seen again' })
  await act('cards.add', { id: 'old', card: CARD })
  await act('cards.add', { id: 'new', card: { ...CARD, solution: 'Wait a minute' } })
  const before = home.tree()

  await act('skills.keepOne', { keep: 'new', drop: 'old' })
  expect(await call('skills.show', { id: 'new' })).toMatchObject({
    tags: ['ops'],
    pinned: true,
    note: 'From new\n\nFrom old',
    presets: ['preset-0'],
    cardCount: 2,
    usage: { outcomes: { ratedGood: 1 } },
    places: expect.objectContaining({ length: 2 }),
  })
  expect((await call('lessons.list', { id: 'new' })).notes).toContainEqual(
    expect.objectContaining({ text: 'Seen again' }),
  )
  expect(home.list('.claude/skills')).toEqual(['new'])
  expect(home.tree('.claude/skills/new')).toEqual(home.tree(`${LIBRARY}/new`))
  expect(
    (await call('targets.apply', { presets: ['preset-0'], tools: ['claude-code'], mode: 'copy' })).status,
  ).toBe('unchanged')
  expect(await call('trash.list', {})).toMatchObject([{ skill: 'old' }])

  type('old')
  expect(await uses()).toEqual({ new: 1 })
  home.delete('.claude/projects')
  await act('log.undo')
  expect(home.tree()).toEqual(before)
  expect(await uses()).toEqual({ new: 0, old: 1 })
})

test("the tools' own switches follow: on where either was on, and off where the only one was off", async () => {
  const { home, act, list } = start()
  for (const folder of ['.claude/skills/old', '.codex/skills/old', '.codex/skills/new']) home.skill(folder)
  home.write('.claude/settings.json', JSON.stringify({ skillOverrides: { old: 'user-invocable-only' } }))
  home.write('.codex/config.toml', '[[skills.config]]\nname = "new"\nenabled = false\n')
  await list()
  await act('skills.keepOne', { keep: 'new', drop: 'old' })
  expect(JSON.parse(home.read('.claude/settings.json')).skillOverrides.new).toBe('user-invocable-only')
  expect(home.read('.codex/config.toml')).not.toContain('enabled = false')
})

test('a found copy that replaces a library skill takes its id', async () => {
  const { home, act, link, idAt, list } = start()
  home.mkdir('.claude')
  await act('skills.add', { source: home.skill('source/review', STEPS) })
  await link(['review'], ['claude-code'])
  home.skill('.codex/skills/review', EDITED)
  const keep = await idAt('.codex/skills/review')
  const before = home.tree()
  await act('skills.keepOne', { keep, drop: 'review' })
  expect(await list()).toMatchObject([{ id: 'review', kind: 'library' }])
  expect(home.read('.claude/skills/review/SKILL.md')).toContain(RULE)
  await act('log.undo')
  expect(home.tree()).toEqual(before)
  expect(await list()).toHaveLength(2)
})

test('a line that was deleted since a shared version stays deleted', async () => {
  const { home, act, idAt } = start()
  await act('skills.add', { source: home.skill('source/review', EDITED) })
  await act('zones.revise', { id: 'review', text: skillText('review', STEPS), reason: 'Too strict' })
  home.skill('.codex/skills/review', EDITED)
  await act('skills.keepOne', { keep: 'review', drop: await idAt('.codex/skills/review'), merge: true })
  expect(home.read('.codex/skills/review/SKILL.md')).not.toContain(RULE)
})

test('on the command line, lines that differ in one place need a choice, and the name never does', () => {
  const { home } = start()
  const cli = cliFor(home)
  home.write(
    '.claude/skills/one/SKILL.md',
    skillText('one', STEPS.replace('the tests', 'npm test'), 'Reviews.'),
  )
  home.write('.claude/skills/two/SKILL.md', skillText('two', EDITED, 'Reviews.'))
  expect(cli.ok('compare', 'one', 'two')).toContain(`+${RULE}`)
  expect(cli.json('compare', 'one', 'two').skills[0].conflicts).toMatchObject([{ path: 'SKILL.md' }])
  expect(cli.run('compare', 'one', 'two', '--merge', '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('--theirs'),
  })
  expect(cli.run('compare', 'one', 'two', '--keep', 'one')).toMatchObject({
    code: 1,
    err: expect.stringContaining(RULE),
  })
  cli.ok('compare', 'one', 'two', '--merge', '--mine', '--yes')
  expect(home.list('.claude/skills')).toEqual(['one'])
  expect(home.read('.claude/skills/one/SKILL.md')).toBe(
    skillText('one', EDITED.replace('the tests', 'npm test'), 'Reviews.'),
  )
})

test('a skill that git tracks is never removed, but can be merged into', async () => {
  const { home, act, call, idAt } = start()
  home.skill('shop/.claude/skills/review', STEPS)
  for (const command of [['init'], ['add', '-A'], ['commit', '-m', 'Start']]) home.git('shop', ...command)
  home.skill('.codex/skills/review', EDITED)
  home.mkdir('.claude')
  await act('projects.add', { path: home.path('shop') })
  const [tracked, own] = [await idAt('shop/.claude/skills/review'), await idAt('.codex/skills/review')]
  await expect(call('skills.keepOne', { keep: own, drop: tracked })).rejects.toMatchObject(
    refusal('compare.trackedStays'),
  )
  await act('skills.keepOne', { keep: tracked, drop: own, merge: true })
  expect(home.git('shop', 'status', '--short')).toBe(' M .claude/skills/review/SKILL.md\n')
  expect(home.read('.codex/skills/review/SKILL.md')).toContain(RULE)
})

test('a tracked copy stays when the other copies of its skill are replaced', async () => {
  const { home, act, list, use, uses, edited } = await withEditedCopy()
  home.skill('shop/.claude/skills/review', STEPS)
  for (const command of [['init'], ['add', '-A'], ['commit', '-m', 'Start']]) home.git('shop', ...command)
  await act('projects.add', { path: home.path('shop') })
  await act('skills.annotate', { ids: ['review'], addTags: ['ops'] })
  use('.claude/skills/review')
  const before = await uses()
  await act('skills.keepOne', { keep: edited, drop: 'review' })
  expect(home.git('shop', 'status', '--short')).toBe('')
  expect(home.read('.claude/skills/review/SKILL.md')).toContain(RULE)
  await act('log.undo')
  expect(await uses()).toEqual(before)
  expect((await list()).filter(({ tags }) => tags.length > 0)).toMatchObject([
    { id: 'review', missing: false },
  ])
})

test('a skill that stays in its own folder is forgotten, and its folder is left alone', async () => {
  const { home, act, addSkills, link } = start()
  home.mkdir('.claude')
  await addSkills('new')
  await act('skills.add', { source: home.skill('work/old'), link: true })
  await link(['old'], ['claude-code'])
  const plan = await act('skills.keepOne', { keep: 'new', drop: 'old' })
  expect(codesOf(plan.notices)).toContain('compare.folderStays')
  expect([home.list('work/old'), home.list('.claude/skills')]).toEqual([['SKILL.md'], ['new']])
})

test("a plugin's skill is never removed, and replaces a copy only where it is loaded", async () => {
  const { home, act, call, type, uses, list } = start()
  home.skill('.claude/plugins/cache/kit/skills/review', STEPS)
  const installed = { 'kit@local': [{ scope: 'user', installPath: home.path('.claude/plugins/cache/kit') }] }
  home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ version: 2, plugins: installed }))
  home.write('.claude/settings.json', JSON.stringify({ enabledPlugins: { 'kit@local': true } }))
  home.skill('.claude/skills/mine')
  home.skill('.codex/skills/theirs')
  type('mine')
  await list()
  await expect(call('skills.keepOne', { keep: 'mine', drop: 'kit:review' })).rejects.toMatchObject(
    refusal('compare.vendorStays'),
  )
  await expect(call('skills.keepOne', { keep: 'kit:review', drop: 'theirs' })).rejects.toMatchObject(
    refusal('compare.vendorUnseen'),
  )
  await act('skills.keepOne', { keep: 'kit:review', drop: 'mine' })
  expect(await uses()).toEqual({ 'kit:review': 1, theirs: 0 })

  home.link('.claude/skills/theirs', home.path('.codex/skills/theirs'))
  await expect(call('skills.keepOne', { keep: 'kit:review', drop: 'theirs' })).rejects.toMatchObject({
    said: { code: 'compare.vendorTwice', params: { tools: 'Codex', toolId: 'claude-code' } },
  })
})

test('removing says first that a skill is in use, or holds the only copy of an edit', async () => {
  const { home, act, call, addSkills, type, list } = start()
  home.skill('.claude/skills/review', STEPS)
  await act('skills.add', { source: home.skill('elsewhere/review', EDITED) })
  await addSkills('used', 'changed', 'idle')
  await act('zones.revise', { id: 'changed', text: skillText('changed', 'Better.'), reason: 'Clearer' })
  type('used')
  await list()
  const { plan } = await call('skills.remove', { ids: ['review', 'used', 'changed', 'idle'], dryRun: true })
  expect(codesOf(plan.consents)).toEqual([
    'remove.ownLines',
    'remove.inUse',
    'remove.edited',
    'consent.remove',
  ])
})

test("a use of the dropped skill's folder that is read after the keep returns to it with the undo", async () => {
  const { act, use, uses, plain, edited } = await withEditedCopy()
  await act('skills.keepOne', { keep: plain, drop: edited })
  use('.codex/skills/review')
  expect(await uses()).toEqual({ review: 1 })
  await act('log.undo')
  expect(await uses()).toEqual({ [plain]: 0, [edited]: 1 })
})

test('a dropped skill that comes back from the trash does not get the uses of its former place', async () => {
  const { act, use, uses, plain, edited } = await withEditedCopy()
  await act('skills.keepOne', { keep: plain, drop: edited })
  await act('trash.restore', { id: 'review' })
  use('.codex/skills/review')
  expect(await uses()).toEqual({ review: 1, 'review-2': 0 })
})

test('the second skill of a name takes the plain id, and cards bring the line that points to them', async () => {
  const { home, act, call, link, list, use, uses } = start()
  home.skill('.claude/skills/review', STEPS)
  home.skill('.codex/skills/review', EDITED)
  home.mkdir('.cursor')
  await act('skills.adopt', {})
  await link(['review-2'], ['cursor'], { mode: 'copy' })
  await act('cards.add', { id: 'review', card: CARD })
  home.link('.agents/skills/mine', home.path(LIBRARY, 'review-2'))
  use('.codex/skills/review')
  await list()
  const before = home.tree()
  await act('skills.keepOne', { keep: 'review-2', drop: 'review' })
  expect(await list()).toMatchObject([{ id: 'review', protection: 'approved' }])
  expect([home.list(LIBRARY), await uses()]).toEqual([['review'], { review: 1 }])
  const text = home.read(`${LIBRARY}/review/SKILL.md`)
  expect(text).toMatch(/no ticket[^]*references\/LESSONS\.md/)
  for (const place of [
    '.claude/skills/review',
    '.codex/skills/review',
    '.cursor/skills/review',
    '.agents/skills/mine',
  ])
    expect(home.read(`${place}/SKILL.md`)).toBe(text)
  expect(await call('review.list', {})).toEqual([])
  await act('log.undo')
  expect([home.tree(), await uses()]).toEqual([before, { review: 0, 'review-2': 1 }])
})
