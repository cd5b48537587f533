import fs from 'node:fs'
import { expect, test } from 'vitest'
import { writeCodexTurn } from '#support/captures.ts'
import { codesOf, LIBRARY, NOW } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { callHook } from '#support/hooks.ts'
import { ago, INVOICES, start } from '#support/tidy.ts'

test('one plan keeps what is used in each tool, merges copies and keeps edits, and one undo takes it back', async () => {
  const { home, act, call, install, age, use, tidy, typedOnly } = start()
  install('.claude/skills', 'review', 'idle', 'shared')
  install('.codex/skills', 'shared', 'spare')
  install('.cursor/skills', 'review', 'odd')
  home.write('.codex/skills/review/SKILL.md', skillText('review', 'My house rules.'))
  age('.codex/skills/review', 200)
  use('review')
  await call('app.scan', {})
  const before = home.tree()

  expect((await tidy({ dryRun: true })).status).toBe('preview')
  expect((await tidy({ confirm: false })).status).toBe('needs-consent')
  expect(home.tree()).toEqual(before)

  const { of, tidy: report } = await tidy()
  expect(of('claude-code')).toMatchObject({ before: { skills: 3 }, after: { skills: 1 }, kept: ['review'] })
  expect([home.list('.claude/skills'), home.list('.claude/commands'), typedOnly()]).toEqual([
    ['review'],
    ['idle.md', 'shared.md'],
    [],
  ])
  expect([home.list('.codex/skills'), home.list('.cursor/skills')]).toEqual([['review'], ['review']])
  expect(home.read('.codex/skills/review/SKILL.md')).toContain('My house rules.')
  expect(home.read('.codex/config.toml')).toContain('omit_skill_descriptions = false')
  expect(home.list(LIBRARY)).toEqual(['idle', 'odd', 'review', 'review-2', 'shared', 'spare'])
  expect(codesOf(report.lines)).toEqual(
    expect.arrayContaining(['tidy.adopts', 'tidy.merges', 'tidy.keepsVersions', 'tidy.connects']),
  )
  // Cursor has no history and no switch, and reads Claude Code's folder.
  expect(codesOf(of('cursor').lines)).toContain('tidy.byOtherUse')
  expect(of('cursor').hidden).toEqual(['idle', 'odd', 'shared', 'spare'])
  expect((await tidy()).status).toBe('unchanged')

  await act('log.undo')
  expect(home.tree()).toEqual(before)
})

test.each(['claude-code', 'codex'])(
  'in %s, search, loading and the prompt hook offer a hidden skill, but not one that the user or its author hid',
  async (tool) => {
    const { home, call, install, use, tidy } = start()
    const folder = tool === 'codex' ? '.codex/skills' : '.claude/skills'
    install(folder, 'invoices', 'mine', 'used')
    home.write(
      `${folder}/manual/SKILL.md`,
      '---\nname: manual\ndescription: By hand.\ndisable-model-invocation: true\n---\n',
    )
    home.write('.claude/settings.json', '{"skillOverrides":{"mine":"user-invocable-only"}}')
    home.write('.codex/config.toml', '[[skills.config]]\nname = "mine"\nenabled = false\n')
    // It reads Codex's folder and is not tidied, so Codex has to use its own switch.
    home.mkdir('.cursor')
    use('used')
    expect((await tidy({ tools: [tool] })).of(tool).hidden).toEqual(['invoices'])
    expect(home.list(folder)).toEqual(['invoices', 'manual', 'mine', 'used'])

    const prompt = 'Extract the totals and line items from these scanned invoices'
    expect(await call('agents.search', { tool, text: prompt, limit: 5 })).toMatchObject([{ id: 'invoices' }])
    const { reply } = callHook(home, tool, { hook_event_name: 'UserPromptSubmit', prompt })
    expect(reply.hookSpecificOutput.additionalContext).toContain('- invoices:')
    expect((await call('agents.load', { tool, id: 'invoices' })).text).toContain(INVOICES)
    for (const id of ['mine', 'manual']) await expect(call('agents.load', { tool, id })).rejects.toThrow(id)
  },
)

test('a pin, a rating, a preset, a new skill, a sibling and a project each keep a skill', async () => {
  const { home, clock, act, call, link, install, age, use, tidy, typedOnly } = start()
  install('.claude/skills', 'idle', 'liked', 'part', 'pinned', 'preset', 'teams', 'yesterday')
  home.skill('.claude/skills/used', 'Read ../part/SKILL.md first.')
  age('.claude/skills/used', 200)
  age('.claude/skills/yesterday', 1)
  home.git('project', 'init')
  home.skill('project/.claude/skills/teams', 'Ours.')
  home.skill('project/.claude/skills/local')
  home.git('project', 'add', '.')
  home.git('project', 'commit', '-m', 'Skills')
  use('used')
  clock.now = ago(20)
  await call('app.scan', {})
  await act('skills.annotate', { ids: ['pinned'], pinned: true })
  await act('skills.rate', { id: 'liked', rating: 'good' })
  await act('skills.adopt', { ids: ['preset'] })
  await link(['preset'], ['claude-code'])
  clock.now = NOW

  const { lines } = (await tidy()).of('claude-code')
  const keeps = lines.filter(({ code }) => code.startsWith('tidy.keeps.'))
  expect(Object.fromEntries(keeps.map(({ code, params }) => [code.split('.')[2], params.skills]))).toEqual({
    used: 'used',
    pinned: 'liked, pinned',
    chosen: 'preset',
    new: 'yesterday',
    project: 'teams',
    needed: 'part',
  })
  expect(typedOnly()).toEqual(['idle'])
  expect(home.git('project', 'status', '--porcelain')).toBe('')
})

test('each tool goes by its own history, and a folder keeps what any of its readers wants', async () => {
  const { home, install, use, tidy } = start()
  install('.claude/skills', 'alpha', 'beta')
  install('.agents/skills', 'alpha', 'beta', 'idle')
  for (const folder of ['.codex', '.gemini']) home.mkdir(folder)
  use('alpha')
  const command = ['cat', '~/.agents/skills/beta/SKILL.md']
  writeCodexTurn(home, ago(2), [
    { type: 'function_call', name: 'shell', call_id: 'c', arguments: JSON.stringify({ command }) },
  ])

  const { of } = await tidy()
  expect(['claude-code', 'codex', 'gemini-cli'].map((tool) => of(tool).kept)).toEqual([
    ['alpha'],
    ['beta'],
    ['alpha', 'beta'],
  ])
  expect(home.list('.agents/skills')).toEqual(['alpha', 'beta'])
  expect(of('codex').after.skills).toBe(1)
})

test('on request, hidden skills also leave the folder that a tool with no switch reads', async () => {
  const { home, install, use, tidy, typedOnly } = start()
  install('.claude/skills', 'idle', 'later', 'used')
  // A command of the user's own has the name, so the skill cannot get one.
  for (const name of ['idle', 'later']) home.write(`.claude/commands/${name}.md`, 'Mine.')
  home.mkdir('.cursor')
  use('used')
  const { after, lines } = (await tidy()).of('cursor')
  expect([after.skills, codesOf(lines).at(-1)]).toEqual([3, 'tidy.staysForTyping'])
  expect((await tidy({ unlink: true })).of('cursor').after.skills).toBe(1)
  expect([home.list('.claude/skills'), typedOnly()]).toEqual([['used'], []])

  use('later')
  await tidy()
  expect([home.list('.claude/skills'), typedOnly()]).toEqual([['later', 'used'], []])
})

test('an identical copy under another name is merged away, and not hidden', async () => {
  const { home, install, age, use, tidy, typedOnly } = start()
  install('.claude/skills', 'design')
  fs.cpSync(home.path('.claude/skills/design'), home.path('.claude/skills/design-old'), { recursive: true })
  age('.claude/skills/design-old', 200)
  use('design')
  const codes = (await tidy()).of('claude-code').lines.map(({ code }) => code)
  expect(codes.filter((code) => /hides|drops/.test(code))).toEqual(['tidy.dropsSpares'])
  expect([home.list('.claude/skills'), home.list(LIBRARY), typedOnly()]).toEqual([['design'], ['design'], []])
})

test('a tidy can be undone after the clients have rewritten their settings, and keeps what they wrote', async () => {
  const { home, act, install, use, tidy, settings } = start()
  install('.claude/skills', 'idle', 'used')
  install('.codex/skills', 'spare', 'used')
  home.write('.claude/settings.json', '{ "model": "opus" }')
  use('used')
  await tidy()
  const state = JSON.parse(home.read('.claude.json'))
  state.mcpServers['skills-manager'].env = {}
  home.write('.claude.json', JSON.stringify({ numStartups: 1, ...state, userID: 'u' }, null, 2))
  const changed = { ...settings(), theme: 'dark' }
  changed.permissions.allow.push('Bash(ls)')
  changed.skillOverrides.mine = 'off'
  home.write('.claude/settings.json', JSON.stringify(changed))
  const trust = '[projects."/work"]\ntrust_level = "trusted"\n'
  home.write('.codex/config.toml', `${home.read('.codex/config.toml')}\n${trust}`)

  await act('log.undo')
  expect(JSON.parse(home.read('.claude.json'))).toEqual({ numStartups: 1, userID: 'u' })
  expect(settings()).toEqual({
    model: 'opus',
    theme: 'dark',
    permissions: { allow: ['Bash(ls)'] },
    skillOverrides: { mine: 'off' },
  })
  expect([home.read('.codex/config.toml').trim(), home.list('.codex/skills')]).toEqual([
    trust.trim(),
    ['spare', 'used'],
  ])
})

test('what git tracks stays where it is, and is hidden by the switch', async () => {
  const { home, install, use, tidy } = start()
  install('.codex/skills', 'idle', 'used')
  home.git('.codex/skills', 'init')
  home.git('.codex/skills', 'add', '.')
  home.git('.codex/skills', 'commit', '-m', 'Skills')
  use('used')

  expect((await tidy()).of('codex')).toMatchObject({ hidden: ['idle'], after: { skills: 1 } })
  expect(home.git('.codex/skills', 'status', '--porcelain')).toBe('')
})

test('with no history nothing is hidden, until there are pins to go by', async () => {
  const { act, install, tidy, typedOnly } = start()
  install('.claude/skills', 'alpha', 'beta')
  expect(codesOf((await tidy()).of('claude-code').lines)).toEqual(['tidy.byNothing'])
  expect(typedOnly()).toEqual([])

  await act('skills.annotate', { ids: ['alpha'], pinned: true })
  expect(codesOf((await tidy()).of('claude-code').lines)).toContain('tidy.byPins')
  expect(typedOnly()).toEqual(['beta'])
})

test('a tool that cannot search the library is tidied only by name', async () => {
  const { home, install, use, tidy } = start()
  install('.roo/skills', 'idle', 'used')
  use('used')
  expect(codesOf((await tidy()).of('roo').lines)).toEqual(['tidy.cannotSearch'])
  expect(home.list('.roo/skills')).toEqual(['idle', 'used'])
  await tidy({ tools: ['roo'] })
  expect(home.list('.roo/skills')).toEqual(['used'])
})

test('a second tidy brings back what has been used or pinned since, and respects a skill listed again by hand', async () => {
  const { home, act, call, install, use, tidy, settings, typedOnly } = start()
  install('.claude/skills', 'idle', 'later', 'relisted', 'used')
  install('.codex/skills', 'loaded', 'pinned', 'spare')
  use('used')
  await tidy()
  expect(home.list('.codex/skills')).toEqual([])

  use('later')
  await call('agents.load', { tool: 'codex', id: 'loaded' })
  await act('skills.annotate', { ids: ['pinned'], pinned: true })
  const edited = settings()
  delete edited.skillOverrides.relisted
  home.write('.claude/settings.json', JSON.stringify(edited))

  const { of } = await tidy()
  expect([of('claude-code').restored, typedOnly()]).toEqual([['later'], ['idle']])
  expect([of('codex').restored, home.list('.agents/skills')]).toEqual([
    ['loaded', 'pinned'],
    ['loaded', 'pinned'],
  ])
  expect((await tidy()).status).toBe('unchanged')
})

test('applying the presets again does not bring back what was hidden', async () => {
  const { home, act, call, install, use, tidy, typedOnly } = start()
  install('.claude/skills', 'idle', 'used')
  install('.codex/skills', 'spare')
  install('.agents/skills', 'idle', 'used')
  use('used')
  await act('skills.adopt')
  await tidy()
  await call('targets.apply', { tools: ['claude-code', 'codex'], confirm: true })
  expect([typedOnly(), home.list('.agents/skills'), home.list('.codex/skills')]).toEqual([
    ['idle'],
    ['used'],
    [],
  ])
})

test('the kept skills get room for their descriptions on a 200K model', async () => {
  const { home, use, tidy, settings } = start()
  const names = Array.from({ length: 12 }, (_, index) => `skill-${index}`)
  for (const name of names) home.skill(`.claude/skills/${name}`, undefined, `${name} ${'word '.repeat(100)}`)
  use(...names)
  await tidy()
  expect(settings().skillListingBudgetFraction * 800_000).toBeGreaterThan(6400 + 12 * 500)
})

test('switching to another preset and back gives the tidied list again', async () => {
  const { home, act, list, install, use, tidy, typedOnly } = start()
  install('.claude/skills', 'debug', 'invoices', 'plan')
  use('debug')
  await list()
  await tidy()
  await act('presets.create', { name: 'small', ids: ['debug'] })
  for (const preset of ['small', 'Found in Claude Code'])
    await act('targets.apply', { presets: [preset], tools: ['claude-code'], only: true })
  expect([home.list('.claude/skills').length, typedOnly()]).toEqual([3, ['invoices', 'plan']])
  expect((await tidy()).status).toBe('unchanged')
})
