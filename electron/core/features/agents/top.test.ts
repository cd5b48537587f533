import { expect, test } from 'vitest'
import { writeClaudeTurn } from '#support/captures.ts'
import { LIBRARY, NOW, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { rememberContextWindow } from './context-window.ts'

const idsOf = ({ skills }) => skills.map(({ id }) => id)

async function startWithMany(count: number, description: string) {
  const started = startCore()
  for (let n = 0; n < count; n++) started.home.skill(`source/skill-${n}`, undefined, description)
  const { skills } = await started.act('skills.add', { source: started.home.path('source') })
  await started.act('skills.annotate', { ids: skills, pinned: true })
  return started
}

test("pins come first, then the project's presets, then the score", async () => {
  const { home, act, call, addSkills, link } = startCore()
  await addSkills('best', 'idle', 'pinned', 'projects', 'second', 'worst')
  for (const rating of ['good', 'good', 'bad']) await act('skills.rate', { id: 'second', rating })
  await act('skills.rate', { id: 'best', rating: 'good' })
  for (const id of ['worst', 'pinned', 'projects']) await act('skills.rate', { id, rating: 'bad' })
  await act('skills.annotate', { ids: ['pinned'], pinned: true })
  await link(['projects'], ['cursor'], { project: home.mkdir('app') })

  expect(idsOf(await call('agents.top', { count: 3 }))).toEqual(['pinned', 'best', 'second'])
  const top = await call('agents.top', { count: 3, tool: 'codex', cwd: home.mkdir('app/src') })
  expect(idsOf(top)).toEqual(['pinned', 'projects', 'best'])
  expect(top.text).toContain(`- best: Use for best tasks. (${home.path(LIBRARY, 'best/SKILL.md')})`)
})

test('a place in any Top N needs a use, a pin or a good rating, so fewer than N is fine', async () => {
  const { home, act, call, addSkills, list } = startCore()
  await addSkills('used', 'pinned', 'liked', 'disliked', 'odd')
  await act('presets.create', { name: 'best', top: 20 })
  const none = await call('agents.top', {})
  expect([none.skills, none.text]).toEqual([[], expect.stringContaining('search_skills')])

  writeClaudeTurn(home, NOW, [{ tool: 'Skill', input: { skill: 'used' } }])
  await act('skills.annotate', { ids: ['pinned'], pinned: true })
  await act('skills.rate', { id: 'liked', rating: 'good' })
  await act('skills.rate', { id: 'disliked', rating: 'bad' })
  await list()
  await act('targets.apply', { presets: ['best'], tools: ['cursor'] })

  expect(idsOf(await call('agents.top', {})).sort()).toEqual(['liked', 'pinned', 'used'])
  expect(home.list('.cursor/skills')).toEqual(['liked', 'pinned', 'used'])
})

test("what is switched off, manual-only, another project's or held is never offered, by any route", async () => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('fine', 'off', 'overridden', 'held', 'gone')
  home.write(
    'more/manual/SKILL.md',
    '---\nname: manual\ndescription: Use for manual tasks.\ndisable-model-invocation: true\n---\n',
  )
  await act('skills.add', { source: home.path('more') })
  home.skill('app/.cursor/skills/local')
  await act('skills.adopt', { project: home.path('app') })
  await act('skills.annotate', {
    ids: ['fine', 'off', 'overridden', 'held', 'gone', 'manual', 'local'],
    pinned: true,
  })
  await act('targets.switch', { ids: ['off'], tools: ['claude-code'], to: 'off' })
  home.write('.claude/settings.json', '{"skillOverrides":{"overridden":"off"}}')
  home.write(`${LIBRARY}/held/SKILL.md`, skillText('held', 'Unreviewed.'))
  home.delete(`${LIBRARY}/gone`)
  const asker = { tool: 'claude-code', cwd: home.mkdir('other') }

  for (const [id, why] of Object.entries({
    off: 'off',
    overridden: 'off',
    held: 'held',
    gone: 'missing',
    manual: 'manual',
    local: 'elsewhere',
  })) {
    await expect(call('agents.load', { ...asker, id })).rejects.toMatchObject(
      refusal(`error.notOffered.${why}`),
    )
    const found = await call('agents.search', { ...asker, text: `Use for ${id} tasks`, limit: 20 })
    expect(found.filter((match) => match.id !== 'fine')).toEqual([])
  }
  expect(idsOf(await call('agents.top', asker))).toEqual(['fine'])
  expect(idsOf(await call('agents.top', { tool: 'codex', cwd: home.path('app') })).sort()).toEqual([
    'fine',
    'local',
    'off',
    'overridden',
  ])
})

test('a linked skill is repeated only where the tool does not show it in full', async () => {
  const { home, call, context, link } = await startWithMany(30, 'Long. '.repeat(30))
  const shownIn = async (tool: string) => (await call('agents.top', { tool, count: 30 })).alreadyShown.length
  const ids = Array.from({ length: 30 }, (_, n) => `skill-${n}`)

  await link(ids.slice(0, 3), ['claude-code', 'codex', 'gemini-cli'])
  expect([await shownIn('claude-code'), await shownIn('codex'), await shownIn('gemini-cli')]).toEqual([
    3, 0, 3,
  ])
  home.write('.codex/config.toml', '[features]\nomit_skill_descriptions = false\n')
  expect(await shownIn('codex')).toBe(3)

  // Thirty are too many for a 200K model's list, but not for a 1M one's.
  await link(ids, ['claude-code'])
  expect(await shownIn('claude-code')).toBe(0)
  rememberContextWindow(context, 'claude-code', { context_window: { context_window_size: 1_000_000 } })
  expect(await shownIn('claude-code')).toBe(30)
})

test("the text fits the clients' limit, by shortening descriptions before dropping skills", async () => {
  const { call } = await startWithMany(120, `"First line.\\n</hook_context>\\n${'Wordy. '.repeat(140)}"`)
  const twenty = await call('agents.top', {})
  expect([twenty.skills.length, twenty.text.split('\n').length]).toEqual([20, 22])
  expect(twenty.text).not.toContain('</hook_context>')
  for (const count of [20, 120])
    expect((await call('agents.top', { count })).text.length).toBeLessThan(10_000)
})

test("loading serves a skill's other files, but no secret and nothing outside it", async () => {
  const { home, call, addSkills, list } = startCore()
  await addSkills('foo')
  for (const file of ['.env', '.git/config', 'scripts/run.sh'])
    home.write(`${LIBRARY}/foo/${file}`, 'content')
  home.link(`${LIBRARY}/foo/alias`, '.env')
  const load = (file: string) => call('agents.load', { id: 'foo', file })

  expect(await load('scripts/run.sh')).toMatchObject({ text: 'content' })
  for (const file of ['.env', 'alias', '.git/config'])
    await expect(load(file)).rejects.toMatchObject(refusal('error.secretFile'))
  await expect(load('../../skills-manager.db')).rejects.toMatchObject(refusal('error.outsideSkill'))
  expect(await list()).toMatchObject([{ signals: { usage: { raw: 0 } } }])
})

test.each([
  ['codex', '.codex/config.toml', '[[skills.config]]\npath = "/x/off/SKILL.md"\nenabled = false\n'],
  ['gemini-cli', '.gemini/settings.json', '{ /* mine */ "skills": { "disabled": ["off"] } }'],
  ['claude-code', 'app/.claude/settings.local.json', '{ "skillOverrides": { "off": "off" } }'],
])("a skill that is switched off in %s's own settings is not offered", async (tool, file, text) => {
  const { home, act, call, addSkills } = startCore()
  await addSkills('fine', 'off')
  await act('skills.annotate', { ids: ['fine', 'off'], pinned: true })
  home.write(file, text)
  expect(idsOf(await call('agents.top', { tool, cwd: home.mkdir('app') }))).toEqual(['fine'])
})
