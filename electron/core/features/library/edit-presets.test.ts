import fs from 'node:fs'
import { expect, test } from 'vitest'
import { describe } from '#shared/messages.ts'
import { leadsOf } from '#shared/plan-leads.ts'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from '#support/captures.ts'
import { codesOf, LIBRARY, NOW, startCore } from '#support/core.ts'

async function applied() {
  const world = startCore()
  await world.addSkills('a', 'b', 'c')
  await world.act('presets.create', { name: 'daily', ids: ['a', 'b'] })
  await world.act('targets.apply', { presets: ['daily'], tools: ['claude-code'] })
  return world
}

test('an edit reaches every target of the preset, and one undo takes it all back', async () => {
  const { home, act, call } = await applied()
  await act('targets.apply', {
    presets: ['daily'],
    tools: ['codex'],
    project: home.mkdir('app'),
    mode: 'copy',
  })
  const before = home.tree()

  await act('presets.edit', { name: 'daily', add: ['c'], remove: ['a'] })
  for (const dir of ['.claude/skills', 'app/.agents/skills']) expect(home.list(dir)).toEqual(['b', 'c'])
  await act('log.undo')
  expect(home.tree()).toEqual(before)
  expect(await call('presets.list', {})).toMatchObject([{ listed: ['a', 'b'] }])
})

test('an edit keeps single choices, and does not make a deleted project again', async () => {
  const { home, act } = await applied()
  await act('targets.apply', { presets: ['daily'], tools: ['claude-code'], project: home.mkdir('app') })
  home.delete('app')
  await act('targets.switch', { ids: ['a'], tools: ['claude-code'], to: 'on' })
  await act('targets.switch', { ids: ['c'], tools: ['claude-code'], to: 'off' })

  const { notices } = await act('presets.edit', { name: 'daily', add: ['c'], remove: ['a'] })
  expect(codesOf(notices)).toContain('notice.membersOff')
  expect([home.list('.claude/skills'), home.has('app')]).toEqual([['a', 'b'], false])
})

test('a plan leads with the used skill that it removes', async () => {
  const { home, act, list } = await applied()
  writeClaudeTurn(home, NOW - 2 * DAY_MS, [{ tool: 'Skill', input: { skill: 'b' } }])
  await list()
  const { effects } = await act('presets.edit', { name: 'daily', add: ['c'], remove: ['a', 'b'] })
  const { warnings, others } = leadsOf(effects, NOW)
  expect([...warnings, ...others].map((lead) => describe(lead))).toEqual([
    'Removes b, used 2 days ago, from Claude Code.',
    'Adds c to Claude Code.',
    'Removes a, which has no recorded use, from Claude Code.',
  ])
})

test.each(['link', 'copy'] as const)(
  'a found skill is adopted and gets its %s in the same plan',
  async (mode) => {
    const { home, act, call, list } = await applied()
    await call('targets.apply', { tools: ['claude-code'], mode })
    home.skill('.gemini/skills/found')
    const id = (await list()).find(({ name }) => name === 'found')?.id ?? ''
    const before = home.tree()

    expect(await call('presets.edit', { name: 'daily', add: [id] })).toMatchObject({
      status: 'needs-consent',
    })
    await act('presets.edit', { name: 'daily', add: [id] })
    expect(fs.realpathSync(home.path('.gemini/skills/found'))).toBe(home.path(LIBRARY, 'found'))
    expect(home.read('.claude/skills/found/SKILL.md')).toBe(home.read(`${LIBRARY}/found/SKILL.md`))
    expect(await call('doctor.fix', {})).toMatchObject({ status: 'unchanged' })
    await act('log.undo')
    expect(home.tree()).toEqual(before)
  },
)
