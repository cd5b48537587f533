import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'

function start() {
  const core = startCore()
  const status = async (tool: string, project: string | null = null) => {
    await core.call('app.scan', {})
    const all = await core.call('targets.status', {})
    return all.filter((each) => each.tool === tool && each.project === project)[0]
  }
  const turn = async (to: 'on' | 'off' | 'reset', ids: string[], tool: string, project?: string) => {
    await core.call('app.scan', {})
    return core.act('targets.switch', { to, ids, tools: [tool], project })
  }
  const problems = async () =>
    (await core.call('doctor.check', {})).filter(
      ({ check, severity }) => check === 'lists' && severity !== 'ok',
    )
  const claudePlugin = (manifest: object, ...skills: string[]) => {
    const root = '.claude/plugins/cache/m/kit/1.0'
    for (const skill of skills) core.home.skill(`${root}/${skill}`)
    core.home.write(`${root}/.claude-plugin/plugin.json`, JSON.stringify(manifest))
    const plugins = { 'kit@m': [{ scope: 'user', installPath: core.home.path(root) }] }
    core.home.write('.claude/plugins/installed_plugins.json', JSON.stringify({ plugins }))
    core.home.write('.claude/settings.json', '{ "enabledPlugins": { "kit@m": true } }\n')
  }
  return { ...core, status, turn, problems, claudePlugin }
}

test('a plan counts a skill that a tool lists twice as `status` does', async () => {
  const { home, call, status } = start()
  for (const folder of ['.codex/skills/twin', '.agents/skills/twin', '.agents/skills/other'])
    home.skill(folder)
  const listed = async () => (await status('codex')).cost.skills
  expect(await listed()).toBe(3)
  // Two links to one folder are listed once.
  const { plan } = await call('skills.adopt', { confirm: true })
  expect([plan.effects, await listed()]).toMatchObject([[{ tool: 'codex', before: 3, after: 2 }], 2])
})

test('Codex is one tool with two folders, and a preset or a switch reaches both', async () => {
  const { home, act, call, status, turn, link } = start()
  home.skill('.codex/skills/old')
  home.skill('.agents/skills/new')
  const config = '# Mine\nmodel = "x"\n\n[features] # too\nplugins = true\n'
  home.write('.codex/config.toml', config)
  await status('codex')
  await act('skills.adopt', {})
  expect((await call('targets.status', {})).map(({ tool }) => tool)).toEqual(['codex'])

  await turn('off', ['old', 'new'], 'codex')
  expect((await status('codex')).cost.skills).toBe(0)
  await turn('on', ['old', 'new'], 'codex')
  expect((await status('codex')).list.skills['name-only'].sort()).toEqual(['new', 'old'])
  expect([home.read('.codex/config.toml'), home.list('.agents/skills')]).toEqual([config, ['new']])

  await link(['new'], ['codex'])
  expect(home.list('.codex/skills')).toEqual([])
})

test.each([
  [
    'claude-code',
    '.claude',
    'settings.json',
    '{\n  // Mine\n  "skillOverrides": {\n    // Why\n    "b": "off"\n  }\n}\n',
  ],
  ['claude-code', '.claude', 'settings.json', '{\n  "skillOverrides": {\n    "b": "off"\n  }\n}\n'],
  ['codex', '.codex', 'config.toml', '# Mine\r\n[[skills.config]]\r\nname = "b"\r\nenabled = false\r\n'],
  [
    'gemini-cli',
    '.gemini',
    'settings.json',
    '{\n  "skills": {\n    "disabled": [\n      "b"\n    ]\n  }\n}\n',
  ],
])(
  "%s: a found skill is switched in the tool's settings, and reset and eject take back only ours",
  async (tool, folder, name, text) => {
    const { home, act, status, turn, list } = start()
    for (const skill of ['a', 'b']) home.skill(`${folder}/skills/${skill}`)
    const file = `${folder}/${name}`
    home.write(file, text)
    expect((await status(tool)).list.skills.off).toEqual(['b'])

    await turn('off', ['a'], tool)
    expect((await status(tool)).list.skills.off).toEqual(['a', 'b'])
    expect((await list()).flatMap(({ tools }) => tools)).toEqual([])
    await turn('reset', ['a', 'b'], tool)
    expect(home.read(file)).toBe(text)
    await turn('off', ['a'], tool)
    await act('skills.eject', {})
    expect(home.read(file)).toBe(text)
    await turn('on', ['b'], tool)
    expect((await status(tool)).list.skills.off).toEqual([])
  },
)

test("a project's own settings override the global ones, and a switch there stays there", async () => {
  const { home, act, status, turn } = start()
  for (const skill of ['.claude/skills/a', '.claude/skills/b', 'app/.claude/skills/c']) home.skill(skill)
  home.write('.claude/settings.json', '{"skillOverrides":{"a":"user-invocable-only"}}')
  home.write('app/.claude/settings.json', '{"skillOverrides":{"c":"name-only"}}')
  const project = home.path('app')
  execFileSync('git', ['init', '-q', project], { env: home.env })
  await act('projects.add', { path: project })
  await turn('on', ['a'], 'claude-code', project)
  await turn('off', ['b'], 'claude-code', project)
  expect((await status('claude-code', project)).list.skills).toMatchObject({
    described: ['a'],
    off: ['b'],
    'name-only': ['c'],
  })
  expect((await status('claude-code')).list.skills).toMatchObject({ described: ['b'], 'typed-only': ['a'] })
  expect(home.read('app/.git/info/exclude')).toContain('/.claude/settings.local.json\n')
  await act('skills.eject', {})
  expect(home.read('app/.git/info/exclude')).not.toContain('settings.local')
  expect(home.list('app/.claude')).toEqual(['settings.json', 'skills'])
})

test("a Claude Code plugin's skills are where it says, and go off only together", async () => {
  const { home, call, status, turn, claudePlugin } = start()
  claudePlugin(
    { skills: ['./tools/tidy', '../../../../../outside'] },
    'skills/flat',
    'tools/tidy',
    'tools/draft',
  )
  home.skill('.claude/outside/other')
  expect((await status('claude-code')).list.skills.described.sort()).toEqual(['kit:flat', 'kit:tidy'])

  const { plan: one } = await call('targets.switch', { to: 'off', ids: ['kit:flat'], tools: ['claude-code'] })
  expect([one.notices[0].code, one.changes]).toEqual(['notice.pluginStays', []])
  const both = await turn('off', ['kit:flat', 'kit:tidy'], 'claude-code')
  expect(both.consents).toMatchObject([{ code: 'consent.pluginOff' }])
  expect((await status('claude-code')).list.skills.off).toHaveLength(2)
  await turn('on', ['kit:flat'], 'claude-code')
  expect((await status('claude-code')).list.skills.described).toHaveLength(2)
})

test("a Codex plugin's newest version counts, and one of its skills can go off", async () => {
  const { home, status, turn } = start()
  home.skill('.codex/plugins/cache/m/data/1.9/skills/former')
  for (const name of ['a', 'b']) home.skill(`.codex/plugins/cache/m/data/1.10/more/${name}`)
  home.write(
    '.codex/plugins/cache/m/data/1.10/.codex-plugin/plugin.json',
    '{"name":"data","skills":"./more/"}',
  )
  home.write('.codex/config.toml', '[plugins."data@m"]\nenabled = false\n')
  await turn('on', ['data:a'], 'codex')
  expect(home.read('.codex/config.toml')).toBe('[plugins."data@m"]\nenabled = true\n')
  await turn('off', ['data:a'], 'codex')
  expect((await status('codex')).list.skills).toMatchObject({ off: ['data:a'], 'name-only': ['data:b'] })
})

test('what a tool cannot load is a finding, and only for that tool', async () => {
  const { home, status, problems } = start()
  home.skill('.claude/skills/pack/inner')
  home.skill('.codex/skills/pack/fine')
  for (const folder of ['.claude', '.codex'])
    home.write(`${folder}/skills/bare/SKILL.md`, 'No front matter.\n')
  const faults = async (tool: string) =>
    (await status(tool)).list.unloadable.map(({ path, fault }) => [path, fault.code])
  expect(await faults('claude-code')).toEqual([[home.path('.claude/skills/pack/inner'), 'list.tooDeep']])
  expect(await faults('codex')).toEqual([[home.path('.codex/skills/bare'), 'finding.noFrontMatter']])
  expect((await problems()).map(({ said }) => said?.code)).toEqual([
    'doctor.namesOnly',
    'doctor.unloadable',
    'doctor.unloadable',
  ])
})

test("a package's skills are listed, and are no part of what a conversation starts with", async () => {
  const { home, act, status, list } = start()
  for (const skill of ['.claude/skills/root', 'packages/ui/.claude/skills/ui', 'api/.claude/skills/api'])
    home.skill(`app/${skill}`)
  home.mkdir('.claude')
  await act('projects.add', { path: home.path('app') })
  const { list: own, alsoSees } = await status('claude-code', home.path('app'))
  expect(own.skills.described).toEqual(['root'])
  expect(alsoSees.filter(({ inPackage }) => inPackage).flatMap(({ skills }) => skills)).toEqual(['api', 'ui'])
  expect(await list()).toHaveLength(3)
})

test('a package at any depth is found once git tracks its skills', async () => {
  const { home, act, call, list } = start()
  home.mkdir('.claude')
  home.git('app', 'init')
  await act('projects.add', { path: home.path('app') })
  for (const skill of ['apps/web/packages/x/.claude/skills/deep', 'a/node_modules/b/.claude/skills/theirs'])
    home.skill(`app/${skill}`)
  home.git('app', 'add', '.')
  await call('app.scan', {})
  expect(await list()).toMatchObject([{ id: 'deep' }])
})

test('health is not in order while descriptions are dropped, and a transcript tells the real room', async () => {
  const { home, status, problems } = start()
  for (const name of ['a', 'b', 'c']) home.skill(`.claude/skills/${name}`, undefined, 'Word '.repeat(200))
  expect((await status('claude-code')).list.measured).toBeNull()
  expect(await problems()).toEqual([])

  const timestamp = new Date().toISOString()
  const content = '- a: Word\n- b\n- c\n- init'
  const records = [
    { type: 'user', uuid: 'u', timestamp, cwd: home.root, message: { role: 'user', content: 'Hello' } },
    { type: 'attachment', timestamp, attachment: { type: 'skill_listing', content } },
  ]
  const file = home.write(
    '.claude/projects/p/s.jsonl',
    records.map((each) => `${JSON.stringify(each)}\n`).join(''),
  )
  const { list } = await status('claude-code')
  expect(list.measured).toEqual({
    at: Date.parse(timestamp),
    skills: 4,
    described: 1,
    characters: content.length,
  })
  expect(list.skills.crowded).toEqual(['b', 'c'])
  fs.unlinkSync(file)
  expect(await problems()).toMatchObject([{ said: { code: 'doctor.crowded', params: { count: 2 } } }])
})

test("a tool is not outdated because an adopted skill names another tool's", async () => {
  const { home, act, status } = start()
  home.skill('.cursor/skills/lead', 'Read ../helper/SKILL.md first.')
  home.skill('.gemini/skills/helper')
  await status('cursor')
  await act('skills.adopt', {})
  expect((await status('cursor')).outdated).toBe(false)
})

test('a switch that can be made only in part says so, and waits for consent', async () => {
  const { home, call, status, claudePlugin } = start()
  claudePlugin({}, 'skills/one', 'skills/two')
  home.skill('.claude/skills/mine')
  await status('claude-code')
  const off = (ids: string[], confirm = false) =>
    call('targets.switch', { to: 'off', ids, tools: ['claude-code'], confirm })

  expect((await off(['kit:one'])).status).toBe('unchanged')
  expect(await off(['kit:one', 'mine'])).toMatchObject({
    status: 'needs-consent',
    plan: { consents: [{ code: 'consent.onlyPartly' }] },
  })
  expect((await status('claude-code')).list.skills.off).toEqual([])
  await off(['kit:one', 'mine'], true)
  expect((await status('claude-code')).list.skills.off).toEqual(['mine'])
})

test("Claude Code's commands take room in its list, unless the model is not told of them", async () => {
  const { home, status, claudePlugin } = start()
  claudePlugin({}, 'skills/one')
  home.skill('.claude/skills/mine')
  const before = (await status('claude-code')).list.characters
  const plugin = '.claude/plugins/cache/m/kit/1.0'
  home.write('.claude/commands/git/push.md', '---\ndescription: Pushes.\n---\nPush.')
  home.write('.claude/commands/plain.md', '# Heading\n\nText.')
  home.write('.claude/commands/mine.md', 'A skill has this name.')
  home.write('.claude/commands/manual.md', '---\ndisable-model-invocation: true\n---\nText.')
  home.write(`${plugin}/commands/go.md`, '---\ndescription: Goes.\n---\nGo.')
  home.write(`${plugin}/commands/bare.md`, 'No description.')
  expect((await status('claude-code')).list.characters - before).toBe(
    '- git:push: Pushes.\n- plain: Heading\n- kit:go: Goes.\n'.length,
  )

  home.write(`${plugin}/more/run.md`, '---\ndescription: Runs.\n---\nRun.')
  for (const [commands, listed] of [
    ['./more', '- kit:run: Runs.\n'],
    [['./more/run.md', './commands', '../outside'], '- kit:run: Runs.\n- kit:go: Goes.\n'],
    [
      { a: { source: './more/run.md' }, b: { content: 'B.', description: 'Bs.' } },
      '- kit:a: Runs.\n- kit:b: Bs.\n',
    ],
  ] as const) {
    claudePlugin({ commands }, 'skills/one')
    expect((await status('claude-code')).list.characters - before).toBe(
      `- git:push: Pushes.\n- plain: Heading\n${listed}`.length,
    )
  }
})

test('a found skill in a tool without switches goes off once it is adopted, and the plan says so', async () => {
  const { home, act, call, status, turn } = start()
  home.skill('.cursor/skills/mine')
  await status('cursor')
  const { plan } = await call('targets.switch', { to: 'off', ids: ['mine'], tools: ['cursor'] })
  expect([...plan.notices, ...plan.consents].map(({ code }) => code)).toEqual([
    'notice.stillSees',
    'notice.adoptToSwitchOff',
    'consent.onlyRecorded',
  ])
  await act('skills.adopt', {})
  expect((await turn('off', ['mine'], 'cursor')).consents).toEqual([])
  expect(home.list('.cursor/skills')).toEqual([])
})

test('a tool that lists names without descriptions is a finding', async () => {
  const { home, status, problems } = start()
  home.skill('.codex/skills/mine')
  await status('codex')
  expect(JSON.stringify(await problems())).toContain('doctor.namesOnly')
  home.write('.codex/config.toml', '[features]\nomit_skill_descriptions = false\n')
  expect(await problems()).toEqual([])
})
