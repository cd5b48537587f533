import fs from 'node:fs'
import { expect, test } from 'vitest'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'

const kindsOf = (skills) => Object.fromEntries(skills.map(({ id, kind }) => [id, kind]))

test('found skills are listed where they are, identical copies once, and nothing moves', async () => {
  const { home, list, call } = startCore()
  for (const dir of ['.claude', '.cursor']) home.skill(`${dir}/skills/same`)
  home.skill('.claude/skills/differs', 'One.')
  home.skill('.cursor/skills/differs', 'Two.')
  home.skill('.agents/skills/group/nested')
  home.skill('.codex/skills/.system/vendor')
  home.skill('.claude/skills/synced/account')
  const installPath = home.path('.claude/plugins/cache/market/kit/2.0')
  for (const version of ['1.0', '2.0']) home.skill(`.claude/plugins/cache/market/kit/${version}/skills/tool`)
  home.write(
    '.claude/plugins/installed_plugins.json',
    JSON.stringify({ version: 2, plugins: { 'kit@market': [{ installPath }] } }),
  )
  const before = home.tree()

  const skills = await list()

  expect(kindsOf(skills)).toEqual({
    same: 'found',
    differs: 'found',
    'differs@cursor': 'found',
    nested: 'found',
    'kit:tool': 'plugin',
  })
  expect(skills.find(({ id }) => id === 'same').tools).toEqual(['claude-code', 'cursor'])
  expect(kindsOf(await call('skills.list', { builtins: true }))).toMatchObject({
    vendor: 'builtin',
    account: 'builtin',
  })
  expect(home.tree()).toEqual(before)
  expect(await call('app.scan', {})).toMatchObject({ changedSkills: 0 })
  expect(await call('cards.add', { id: 'same', card: CARD })).toMatchObject({ status: 'needs-consent' })
  await expect(call('zones.protect', { id: 'same', protect: true })).rejects.toMatchObject(
    refusal('error.notAdopted'),
  )
  await expect(call('skills.adopt', { ids: ['kit:tool'] })).rejects.toMatchObject(
    refusal('error.vendorSkill'),
  )
  await expect(call('skills.remove', { ids: ['vendor'] })).rejects.toMatchObject(refusal('error.vendorSkill'))
})

test('adopting merges identical copies, keeps different ones, and agents see no change', async () => {
  const { home, act, call, list } = startCore()
  for (const dir of ['.claude', '.cursor']) home.skill(`${dir}/skills/same`)
  home.write('.cursor/skills/same/.DS_Store', 'litter')
  home.skill('.claude/skills/differs', 'One.')
  home.skill('.cursor/skills/differs', 'Two.')
  home.write('.claude/skills/notes/readme.txt', 'not a skill')
  home.skill('.codex/skills/.system/vendor')
  await list()
  await act('skills.annotate', { ids: ['same'], addTags: ['kept'] })
  const before = home.tree()

  expect(await call('skills.adopt', {})).toMatchObject({ status: 'needs-consent' })
  const plan = await act('skills.adopt')

  expect(home.list(LIBRARY)).toEqual(['differs', 'differs-2', 'same'])
  expect(home.read('.claude/skills/differs/SKILL.md')).toContain('One.')
  expect(home.read('.cursor/skills/differs/SKILL.md')).toContain('Two.')
  expect(
    [
      '.claude/skills/same',
      '.cursor/skills/same',
      '.claude/skills/notes',
      '.codex/skills/.system/vendor',
    ].map((path) => home.isLink(path)),
  ).toEqual([true, true, false, false])
  expect(plan.effects.every((effect) => effect.before === effect.after)).toBe(true)
  expect(await call('skills.show', { id: 'same' })).toMatchObject({ tags: ['kept'], protection: 'approved' })
  expect(await call('presets.list', {})).toMatchObject([
    { name: 'Found in Claude Code', listed: ['differs', 'same'] },
    { name: 'Found in Cursor', listed: expect.arrayContaining(['differs-2', 'same']) },
  ])
  expect(await call('targets.apply', { tools: ['claude-code', 'cursor'] })).toMatchObject({
    status: 'unchanged',
  })
  expect(await call('skills.adopt', { confirm: true })).toMatchObject({
    status: 'unchanged',
    plan: { summary: { code: 'op.adopt', params: { count: 0 } } },
  })

  await act('log.undo')
  expect(home.tree()).toEqual(before)
  expect(kindsOf(await list())).toEqual({ same: 'found', differs: 'found', 'differs@cursor': 'found' })
})

test('the layout of the skills CLI, with relative links to a shared folder, is adopted whole', async () => {
  const { home, act } = startCore()
  home.skill('.agents/skills/foo')
  home.link('.claude/skills/foo', '../../.agents/skills/foo')
  const before = home.tree()

  await act('skills.adopt')
  for (const dir of ['.agents', '.claude'])
    expect(fs.readlinkSync(home.path(dir, 'skills/foo'))).toBe(home.path(LIBRARY, 'foo'))

  await act('log.undo')
  expect(home.tree()).toEqual(before)
})

test('what git tracks, lives elsewhere or needs its surroundings is registered in place', async () => {
  const { home, act, list, call } = startCore()
  home.skill('.claude/skills/tracked')
  home.git('.claude', 'init')
  home.git('.claude', 'add', '.')
  home.skill('.claude/skills/loose')
  home.skill('.cursor/skills/clone')
  home.git('.cursor/skills/clone', 'init')
  home.link('.cursor/skills/dev', home.skill('work/dev'))
  home.skill('.cursor/skills/needy', 'Read ../_shared/rules.md first.')
  home.write('.cursor/skills/_shared/rules.md', 'rules')
  home.skill('.cursor/skills/linky')
  home.link('.cursor/skills/linky/rules.md', '../_shared/rules.md')
  const before = home.tree('.cursor')

  await act('skills.adopt')

  expect(kindsOf(await list())).toEqual({
    tracked: 'linked',
    clone: 'linked',
    dev: 'linked',
    needy: 'linked',
    linky: 'linked',
    loose: 'library',
  })
  expect(home.tree('.cursor')).toEqual(before)
  expect(home.git('.claude', 'diff', '--name-status')).toBe('')
  expect(await call('targets.apply', { tools: ['claude-code', 'cursor'] })).toMatchObject({
    status: 'unchanged',
  })

  const plan = await act('targets.unapply', { tools: ['claude-code'] })
  expect(home.list('.claude/skills')).toEqual(['tracked'])
  expect(plan.notices).toMatchObject([{ code: 'notice.stillSees', params: { skills: 'tracked' } }])
})

test.each([
  ['.claude', '.cursor'],
  ['.cursor', '.claude'],
])('a copy of what git tracks in %s merges into it, now or later', async (tracked, loose) => {
  const { home, act, list } = startCore()
  for (const tool of [tracked, loose]) home.skill(`${tool}/skills/foo`)
  home.git(tracked, 'init')
  home.git(tracked, 'add', '.')
  await list()
  await act('skills.annotate', { ids: ['foo'], pinned: true })
  const original = home.path(tracked, 'skills/foo')

  await act('skills.adopt')
  home.skill('.gemini/skills/foo')
  await list()
  await act('skills.adopt')

  expect(await list()).toMatchObject([{ id: 'foo', kind: 'linked', path: original, pinned: true }])
  for (const tool of [loose, '.gemini']) expect(fs.realpathSync(home.path(tool, 'skills/foo'))).toBe(original)
  expect(home.git(tracked, 'diff', '--name-status')).toBe('')
})

test("a project's skill stays that project's until it is promoted", async () => {
  const { home, act, addSkills } = startCore()
  await addSkills('global')
  home.git('app', 'init')
  home.skill('app/.claude/skills/local')

  await act('skills.adopt', { project: home.path('app') })
  expect(home.isLink('app/.claude/skills/local')).toBe(true)
  expect(home.git('app', 'status', '--porcelain')).toBe('')

  for (const id of ['global', 'local']) await act('skills.rate', { id, rating: 'good' })
  await act('presets.create', { name: 'top', top: 10 })
  await act('targets.apply', { presets: ['top'], tools: ['cursor'] })
  await act('targets.apply', { presets: ['top'], tools: ['cursor'], project: home.path('app') })
  expect([home.list('.cursor/skills'), home.list('app/.cursor/skills')]).toEqual([
    ['global'],
    ['global', 'local'],
  ])

  await act('skills.promote', { ids: ['local'] })
  await act('targets.apply', { tools: ['cursor'] })
  expect(home.list('.cursor/skills')).toEqual(['global', 'local'])
})

test('the read permission is offered, and added without disturbing other settings', async () => {
  const { home, act, call } = startCore()
  home.skill('.claude/skills/foo')
  const settings = '{\n\t// mine\n\t"model": "x",\n\t"permissions": {\n\t\t"allow": ["Bash(ls)"]\n\t}\n}\n'
  home.link('.claude/settings.json', home.write('dotfiles/claude.json', settings))

  expect(codesOf((await call('skills.adopt', { dryRun: true })).plan.notices)).toContain('notice.offerRead')
  await act('skills.adopt', { allowRead: true })

  const after = home.read('dotfiles/claude.json')
  expect(after).toContain('\t// mine\n\t"model": "x"')
  expect(JSON.parse(after.replace('// mine', '')).permissions.allow).toEqual([
    'Bash(ls)',
    'Read(~/.claude/skills/**)',
    'Read(~/.skills-manager/skills/**)',
    'Read(//**/.claude/skills/**)',
  ])
  expect(await call('tools.allowRead', { confirm: true })).toMatchObject({ status: 'unchanged' })

  home.write('dotfiles/claude.json', '{\n"broken": ')
  await expect(call('tools.allowRead', { confirm: true })).rejects.toMatchObject(
    refusal('error.settingsUnreadable', { line: 2 }),
  )
})

test('eject leaves real folders with their cards, and everything else as it was', async () => {
  const { home, act, call, addSkills, link } = startCore()
  home.skill('.claude/skills/foo')
  home.link('.claude/skills/dev', home.skill('work/dev'))
  await act('skills.adopt')
  await addSkills('bar')
  home.git('app', 'init')
  const exclude = home.read('app/.git/info/exclude')
  await link(['foo', 'bar'], ['agents'], { project: home.path('app') })
  await link(['foo'], ['cursor'], { mode: 'copy' })
  await act('cards.add', { id: 'foo', card: CARD })
  const before = home.tree()

  expect(await call('skills.eject', {})).toMatchObject({ status: 'needs-consent' })
  await act('skills.eject')

  for (const path of ['.claude/skills/foo', '.cursor/skills/foo', 'app/.agents/skills/foo']) {
    expect(home.isLink(path)).toBe(false)
    expect(home.tree(path)).toEqual(home.tree(`${LIBRARY}/foo`))
  }
  expect(fs.readlinkSync(home.path('.claude/skills/dev'))).toBe(home.path('work/dev'))
  expect(home.read('app/.git/info/exclude')).toBe(exclude)
  expect((await call('targets.status', {})).flatMap(({ presets }) => presets)).toEqual([])

  await act('log.undo')
  expect(home.tree()).toEqual(before)
})

test('a tool that ignores links keeps a real folder after adoption', async () => {
  const { home, act } = startCore()
  home.skill('.kiro/skills/foo')
  await act('skills.adopt')
  expect(home.isLink('.kiro/skills/foo')).toBe(false)
  expect(home.tree('.kiro/skills/foo')).toEqual(home.tree(`${LIBRARY}/foo`))
})

test('a copy with dependencies installed is not merged into one without', async () => {
  const { home, act } = startCore()
  for (const dir of ['.claude', '.cursor']) home.skill(`${dir}/skills/foo`)
  home.write('.cursor/skills/foo/node_modules/dep/index.js', 'needed')
  await act('skills.adopt')
  expect(home.read('.cursor/skills/foo/node_modules/dep/index.js')).toBe('needed')
})

test('undoing an eject stops at a folder that has been edited since', async () => {
  const { home, act, call } = startCore()
  home.skill('.claude/skills/foo')
  await act('skills.adopt')
  await act('skills.eject')
  home.write('.claude/skills/foo/mine.md', 'later work')
  await expect(call('log.undo', { confirm: true })).rejects.toMatchObject(refusal('error.undoBlocked'))
})

test('a dry run in a new project does not register it', async () => {
  const { home, call, list } = startCore()
  home.skill('app/.claude/skills/local')
  expect(await call('skills.adopt', { project: home.path('app'), dryRun: true })).toMatchObject({
    plan: { skills: ['local'] },
  })
  expect([await call('projects.list', {}), await list()]).toEqual([[], []])
})
