import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { expect, onTestFinished, test, vi } from 'vitest'
import { writeClaudeTurn } from '#support/captures.ts'
import { codesOf, LIBRARY, NOW, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'

const use = (home: Home, skill: string, times: number) => {
  for (let n = 0; n < times; n++) writeClaudeTurn(home, NOW, [{ tool: 'Skill', input: { skill } }])
}

test('every tool gets the skill in its global and its project folder', async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('foo')
  await act('presets.create', { name: 'p', all: true })
  await act('tools.add', { id: 'mine', globalDir: '~/.mine/skills', projectDir: '.mine/skills' })
  const project = home.mkdir('app')
  const tools = await call('tools.list', {})
  const [global, local] = [
    tools.filter(({ globalDir }) => globalDir),
    tools.filter(({ projectDir }) => projectDir),
  ]

  await act('targets.apply', { presets: ['p'], tools: global.map(({ id }) => id) })
  await act('targets.apply', { presets: ['p'], tools: local.map(({ id }) => id), project })

  const dirs = [
    ...global.map(({ globalDir }) => globalDir),
    ...local.map(({ projectDir }) => `${project}/${projectDir}`),
  ]
  expect(tools.length).toBeGreaterThan(80)
  for (const dir of dirs) expect(fs.readFileSync(`${dir}/foo/SKILL.md`, 'utf8')).toContain('name: foo')

  await act('targets.unapply', { tools: global.map(({ id }) => id) })
  await act('targets.unapply', { tools: local.map(({ id }) => id), project })
  for (const dir of dirs) expect(fs.readdirSync(dir)).toEqual([])
})

test('variables that move a tool are followed', async () => {
  const home = new Home()
  const env = {
    CLAUDE_CONFIG_DIR: home.path('cc'),
    CODEX_HOME: home.path('cx'),
    XDG_CONFIG_HOME: home.path('xdg'),
    GEMINI_CLI_HOME: home.path('g'),
  }
  const { addSkills, link } = startCore(home, env)
  await addSkills('foo')
  await link(['foo'], ['claude-code', 'codex', 'opencode', 'gemini-cli'])
  for (const dir of ['cc', '.agents', 'xdg/opencode', 'g/.gemini'])
    expect(home.list(`${dir}/skills`)).toEqual(['foo'])
})

test('a target holds exactly the presets applied, and a second apply changes nothing', async () => {
  const { home, act, call, addSkills, link } = startCore()
  await addSkills('a', 'b', 'c')
  await link(['a', 'b'], ['claude-code', 'cursor'])
  await link(['b', 'c'], ['claude-code'])

  expect([home.list('.claude/skills'), home.list('.cursor/skills'), home.list(LIBRARY)]).toEqual([
    ['b', 'c'],
    ['a', 'b'],
    ['a', 'b', 'c'],
  ])
  expect(await call('targets.apply', { presets: ['preset-1'], tools: ['claude-code'] })).toMatchObject({
    status: 'unchanged',
  })

  await act('presets.edit', { name: 'preset-1', remove: ['b'], add: ['a'], rename: 'daily' })
  expect((await call('targets.status', {}))[0]).toMatchObject({ presets: ['daily'], outdated: false })
  expect(home.list('.claude/skills')).toEqual(['a', 'c'])

  await act('presets.delete', { name: 'daily' })
  expect([home.list('.claude/skills'), home.list('.cursor/skills')]).toEqual([[], ['a', 'b']])
})

test('a shared folder holds the union, and the plan says who still sees a skill and through where', async () => {
  const { home, act, addSkills, link } = startCore()
  await addSkills('foo', 'bar')
  home.mkdir('.cursor')
  await link(['foo'], ['cline'])
  const { plan } = await link(['foo', 'bar'], ['codex'])
  expect(plan.effects.map(({ tool, before, after }) => `${tool} ${before} ${after}`).sort()).toEqual([
    'cline 1 2',
    'codex 1 2',
    'cursor 1 2',
  ])

  const off = await act('targets.switch', { ids: ['foo'], tools: ['codex'], to: 'off' })
  expect(off.effects).toMatchObject([{ tool: 'codex', before: 2, after: 1 }])
  const noLever = await act('targets.switch', { ids: ['foo'], tools: ['cursor'], to: 'off' })
  expect(noLever.notices).toMatchObject([
    {
      code: 'notice.stillSees',
      params: { tool: 'Cursor', skills: 'foo', path: home.path('.agents/skills') },
    },
  ])
  await act('targets.unapply', { tools: ['codex'] })
  expect(home.list('.agents/skills')).toEqual(['foo'])
})

test('two tools whose folders are linked together share one target folder', async () => {
  const { home, act, addSkills, link } = startCore()
  await addSkills('foo', 'bar')
  for (const tool of ['.claude', '.cursor']) home.link(`${tool}/skills`, home.mkdir('dotfiles/skills'))
  await link(['foo'], ['claude-code'])
  await link(['foo', 'bar'], ['cursor'])
  await act('targets.unapply', { tools: ['cursor'] })
  expect([home.list('dotfiles/skills'), home.isLink('.cursor/skills')]).toEqual([['foo'], true])
})

test('of two skills of one name the plan skips one and says so, and each links under its own name', async () => {
  const { home, act, link } = startCore()
  for (const source of ['a', 'b'])
    await act('skills.add', { source: home.skill(`${source}/foo`, `From ${source}.`) })

  expect(await link(['foo', 'foo-2'], ['claude-code'])).toMatchObject({
    status: 'applied',
    plan: { conflicts: [], notices: [{ code: 'conflict.sameName' }] },
  })
  expect(home.list('.claude/skills')).toEqual(['foo'])

  await link(['foo'], ['claude-code'])
  await link(['foo-2'], ['claude-code'])
  expect(home.read('.claude/skills/foo/SKILL.md')).toContain('From b.')
})

test('a name that Claude Code would silently skip is skipped aloud, and there only', async () => {
  const { addSkills, link } = startCore()
  await addSkills('synced')
  expect((await link(['synced'], ['claude-code'])).plan).toMatchObject({
    changes: [],
    notices: [{ code: 'conflict.reserved' }],
  })
  expect(await link(['synced'], ['cursor'])).toMatchObject({ status: 'applied' })
})

test('single choices outlast applying and restarting, and starting changes no tool folder', async () => {
  const { home, act, addSkills, link, close } = startCore()
  await addSkills('a', 'b', 'c')
  await link(['a', 'b'], ['claude-code'])
  await act('targets.switch', { ids: ['a'], tools: ['claude-code'], to: 'off' })
  await act('targets.switch', { ids: ['c'], tools: ['claude-code'], to: 'on' })
  fs.unlinkSync(home.path('.claude/skills/b'))
  close()

  const restarted = startCore(home)
  await restarted.list()
  expect(home.list('.claude/skills')).toEqual(['c'])
  await restarted.act('targets.apply', { presets: ['preset-0'], tools: ['claude-code'] })
  expect(home.list('.claude/skills')).toEqual(['b', 'c'])
  await restarted.act('targets.switch', { ids: ['a', 'c'], tools: ['claude-code'], to: 'reset' })
  expect(home.list('.claude/skills')).toEqual(['a', 'b'])
})

test('a Top N also keeps pins, manual-only skills and the siblings that its skills need', async () => {
  const { home, act, call } = startCore()
  home.skill('source/best', 'Read ../helper/notes.md.')
  home.skill('source/helper')
  home.write('source/helper/references/more.md', 'See ../../base/SKILL.md')
  for (const name of ['base', 'pinned', 'idle']) home.skill(`source/${name}`)
  home.write(
    'source/manual/SKILL.md',
    '---\nname: manual\ndescription: x\ndisable-model-invocation: true\n---\n',
  )
  await act('skills.add', { source: home.path('source') })
  await act('skills.annotate', { ids: ['pinned'], pinned: true })
  await act('presets.create', { name: 'top', top: 1 })
  use(home, 'best', 2)

  await act('targets.apply', { presets: ['top'], tools: ['cursor'] })

  const [{ members }] = await call('presets.list', {})
  expect(Object.fromEntries(members.map(({ id, why }) => [id, why]))).toEqual({
    best: 'top',
    pinned: 'pinned',
    manual: 'manual',
    helper: 'sibling',
    base: 'sibling',
  })
  expect(home.list('.cursor/skills')).toEqual(['base', 'best', 'helper', 'manual', 'pinned'])
})

test('a Top N follows the ranking only when applied again, or once the user turns that on', async () => {
  const { home, act, list, call, addSkills } = startCore()
  await addSkills('a', 'b')
  use(home, 'a', 1)
  await act('presets.create', { name: 'top', top: 1 })
  await act('targets.apply', { presets: ['top'], tools: ['cursor'] })
  use(home, 'b', 5)
  await list()
  expect(home.list('.cursor/skills')).toEqual(['a'])

  await act('presets.edit', { name: 'top', follow: true })
  await list()
  expect(home.list('.cursor/skills')).toEqual(['b'])
  expect(await call('log.list', { limit: 1 })).toMatchObject([
    { author: 'ranking', summary: { code: 'op.follow' } },
  ])
})

test('project links stay out of commits, in a worktree and a subfolder too', async () => {
  const { home, act, addSkills, link } = startCore()
  await addSkills('foo', 'odd [name]')
  home.write('repo/packages/web/readme', 'x')
  home.git('repo', 'init')
  home.git('repo', 'add', '.')
  home.git('repo', 'commit', '-m', 'first')
  home.git('repo', 'worktree', 'add', '--quiet', '../tree')
  home.write('repo/.git/info/exclude', '*.log\n')
  const projects = ['repo/packages/web', 'tree'].map((path) => home.path(path))

  for (const project of projects) await link(['foo', 'odd [name]'], ['claude-code', 'agents'], { project })
  home.skill('tree/.claude/skills/mine')
  expect(home.git('repo', 'status', '--porcelain')).toBe('')
  expect(home.git('tree', 'status', '--porcelain', '-uall')).toBe('?? .claude/skills/mine/SKILL.md\n')

  for (const project of projects) await act('targets.unapply', { tools: ['claude-code', 'agents'], project })
  expect(home.read('repo/.git/info/exclude')).toBe('*.log\n')
})

test('where links are not allowed, the folder gets copies and the plan says so', async () => {
  const { home, addSkills, link } = startCore()
  await addSkills('foo', 'bar')
  const { symlinkSync } = fs
  const denied = vi.spyOn(fs, 'symlinkSync').mockImplementation((target, path, type) => {
    if (String(path).includes('.cursor')) throw Object.assign(new Error('EPERM'), { code: 'EPERM' })
    symlinkSync(target, path, type)
  })
  syncBuiltinESMExports()
  onTestFinished(() => (denied.mockRestore(), syncBuiltinESMExports()))

  const { plan } = await link(['foo', 'bar'], ['claude-code', 'cursor'])

  expect(codesOf(plan.notices)).toEqual(['notice.copiedInstead'])
  expect([home.isLink('.claude/skills/bar'), home.isLink('.cursor/skills/bar')]).toEqual([true, false])
  expect(home.tree('.cursor/skills')).toEqual(home.tree(LIBRARY))
})

test('a target that cannot exist is refused by its cause', async () => {
  const { home, call, addSkills, link } = startCore()
  await addSkills('foo')
  home.write('.cursor', 'a file')
  home.link('.claude/skills', '/no/such/drive')
  const refuses = (tool, code, options = {}) =>
    expect(link(['foo'], [tool], options)).rejects.toMatchObject(refusal(code))

  await refuses('cursor', 'error.notAFolder')
  await refuses('claude-code', 'error.notAFolder')
  await refuses('claude', 'error.noSuchToolButSimilar')
  await refuses('eve', 'error.noGlobalDir')
  await refuses('codex', 'error.noSuchPath', { project: '~/typo' })
  await refuses('codex', 'error.projectIsHome', { project: '~' })
  await expect(call('tools.add', { id: 'x', projectDir: '../out' })).rejects.toMatchObject(
    refusal('error.projectDirNotRelative'),
  )
  await expect(call('tools.add', { id: 'x', globalDir: '~' })).rejects.toMatchObject(
    refusal('error.targetOverlapsLibrary'),
  )
})

test("the context cost is set against the tool's budget", async () => {
  const { call, addSkills, link } = startCore()
  await addSkills('foo', 'bar')
  await link(['foo', 'bar'], ['claude-code'])
  // Each is "- foo: Use for foo tasks.\n".
  expect((await call('targets.status', {}))[0].cost).toEqual({
    skills: 2,
    characters: 52,
    tokens: 14,
    budgetCharacters: 23_543,
  })
})
