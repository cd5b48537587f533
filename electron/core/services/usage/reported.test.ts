import { basename } from 'node:path'
import { describe, expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { capturedRecords, jsonLines, writeClaudeTurn } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'
import { readTranscripts } from './ingest.ts'
import { recordHookUse } from './live.ts'
import { recordMcpLoad, recordOutcome } from './reported.ts'
import { allUses } from '#support/uses.ts'

const MINUTE = 60_000
const LOAD = { tool: 'mcp__skills-manager__load_skill', input: { id: 'alpha' } }

async function withAlpha() {
  const core = startCore()
  const { context, home } = core
  await core.addSkills('alpha')
  const skill = requireSkill(context, 'alpha')
  const cwd = home.path('project')
  return {
    ...core,
    cwd,
    serve: (tool: string, meta = {}) => recordMcpLoad(context, { tool, skill, cwd, meta }),
    report: (good: boolean, tool = 'claude-code') => recordOutcome(context, { tool, skill, good }),
    usage: async () => {
      await core.call('app.scan', {})
      const { signals, usage } = await core.call('skills.show', { id: 'alpha' })
      return { uses: signals.usage.raw, good: usage.outcomes.inferredGood, bad: usage.outcomes.inferredBad }
    },
  }
}

/** Every order of every choice of one or more. */
const arrangements = <Item>(items: Item[]): Item[][] =>
  items.flatMap((item) => [
    [item],
    ...arrangements(items.filter((other) => other !== item)).map((rest) => [item, ...rest]),
  ])

test.each([
  ['claude-code', { 'claudecode/toolUseId': 'load' }],
  ['claude-code', {}],
  ['other', {}],
])('served to %s with %j, a load counts once at every step of every order', async (tool, meta) => {
  const { home, context, cwd, serve } = await withAlpha()
  const read = { id: 'read', tool: 'Read', input: { file_path: '~/.skills-manager/skills/alpha/SKILL.md' } }
  const calls = [{ id: 'load', ...LOAD }, read, { id: 'skill', tool: 'Skill', input: { skill: 'alpha' } }]
  const turn = basename(writeClaudeTurn(home, NOW, calls), '.jsonl')
  const hooks = calls.map(
    (call) => () =>
      recordHookUse(context, 'claude-code', {
        cwd,
        prompt_id: turn,
        hook_event_name: 'PostToolUse',
        tool_name: call.tool,
        tool_input: call.input,
        tool_use_id: call.id,
      }),
  )
  const reports: (() => unknown)[] = [() => serve(tool, meta), () => readTranscripts(context), ...hooks]
  for (const order of arrangements(reports)) {
    context.db.exec('DELETE FROM sm_events; DELETE FROM sm_transcripts')
    for (const arrive of order) await arrive()
    expect(allUses(context)).toMatchObject([{ loaded: true }])
  }
})

test.each([
  ['claude-code', '.claude/projects/project'],
  ['codex', '.codex/sessions'],
  ['gemini-cli', '.gemini/tmp/project/chats'],
])("%s's own request, hooks and transcript count once, alone and in every order", async (tool, folder) => {
  const { home, context, addSkills } = startCore()
  await addSkills('trip-planner', 'nope')
  const skill = requireSkill(context, 'trip-planner')
  const captured = (part: string) => capturedRecords(home, `mcp/${tool}-${part}.jsonl`, { at: NOW })
  home.write(`${folder}/session.jsonl`, jsonLines(captured('transcript')))
  const [{ _meta: given }] = captured('request')
  const hooks = () => captured('hooks').forEach((payload) => recordHookUse(context, tool, payload))

  for (const [client, meta] of [
    [tool, given],
    ['other', undefined],
  ] as const) {
    const reports: (() => unknown)[] = [
      () => recordMcpLoad(context, { tool: client, skill, meta }),
      () => readTranscripts(context),
      ...(tool === 'gemini-cli' ? [] : [hooks]),
    ]
    for (const order of arrangements(reports)) {
      context.db.exec('DELETE FROM sm_events; DELETE FROM sm_transcripts')
      for (const arrive of order) await arrive()
      expect(allUses(context)).toMatchObject([
        { uid: skill.uid, good: true, tool: order.length > 1 ? tool : expect.any(String) },
      ])
    }
  }
})

test('loads in turns that follow quickly count apart once the turns are known', async () => {
  const { home, clock, serve, usage } = await withAlpha()
  for (const at of [NOW, NOW + 5000]) {
    clock.now = at
    serve('claude-code')
  }
  expect(await usage()).toMatchObject({ uses: 1 })
  for (const at of [NOW, NOW + 5000]) writeClaudeTurn(home, at, [LOAD])
  expect(await usage()).toMatchObject({ uses: 2 })
})

test("an unknown client's loads count apart when minutes lie between them", async () => {
  const { clock, serve, usage } = await withAlpha()
  for (const minutes of [0, 1, 30]) {
    clock.now = NOW + minutes * MINUTE
    serve('other')
  }
  expect(await usage()).toMatchObject({ uses: 2 })
})

test('Codex names the turn, as an object or as JSON', async () => {
  const { serve, usage } = await withAlpha()
  for (const turn of [{ turn_id: 'a' }, '{"turn_id":"a"}', { turn_id: 'b' }])
    serve('codex', { 'x-codex-turn-metadata': turn })
  expect(await usage()).toMatchObject({ uses: 2 })
})

test("a refused load, one of another file and another server's are no use and no outcome", async () => {
  const { home, usage } = await withAlpha()
  writeClaudeTurn(home, NOW, [
    { ...LOAD, failed: true },
    { ...LOAD, input: { id: 'alpha', file: 'references/a.md' } },
    { ...LOAD, tool: 'mcp__another__load_skill' },
  ])
  expect(await usage()).toEqual({ uses: 0, good: 0, bad: 0 })
})

describe("an agent's report", () => {
  test('decides the latest use alone, and the last report stands', async () => {
    const { clock, serve, report, usage } = await withAlpha()
    serve('claude-code')
    clock.now += 30 * MINUTE
    serve('claude-code')
    expect([report(false), report(false)]).toEqual([true, true])
    expect(await usage()).toEqual({ uses: 2, good: 1, bad: 1 })
    report(true)
    expect(await usage()).toEqual({ uses: 2, good: 2, bad: 0 })
  })

  test('stays with the use when its transcript arrives', async () => {
    const { home, serve, report, usage } = await withAlpha()
    serve('other')
    report(false, 'other')
    writeClaudeTurn(home, NOW, [LOAD])
    expect(await usage()).toEqual({ uses: 1, good: 0, bad: 1 })
    expect(report(true, 'other')).toBe(true)
    expect(await usage()).toEqual({ uses: 1, good: 1, bad: 0 })
  })

  test('needs a recent use in that tool', async () => {
    const { clock, serve, report, usage } = await withAlpha()
    expect(report(false)).toBe(false)
    serve('claude-code')
    expect(report(false, 'codex')).toBe(false)
    clock.now += 2 * DAY_MS
    expect(report(false)).toBe(false)
    expect(await usage()).toEqual({ uses: 1, good: 1, bad: 0 })
  })
})
