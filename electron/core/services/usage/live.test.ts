import { expect, test } from 'vitest'
import { capturedRecords, captureFiles, installCapturedSkills, writeCapture } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'
import { mayHoldUse } from './hook-events.ts'
import { recordHookUse } from './live.ts'
import { allUses } from '#support/uses.ts'

async function withSkills() {
  const core = startCore()
  installCapturedSkills(core.home)
  await core.call('app.scan', {})
  const ids = new Map(
    core.context.db
      .all<{ uid: string; id: string }>('SELECT * FROM sm_skills')
      .map(({ uid, id }) => [uid, id]),
  )
  return {
    ...core,
    hook: (tool: string, payload: Record<string, unknown>) => {
      if (mayHoldUse(tool, payload)) recordHookUse(core.context, tool, payload)
    },
    used: () =>
      allUses(core.context)
        .map(({ uid, loaded }) => `${ids.get(uid)}${loaded ? '' : ' failed'}`)
        .sort(),
  }
}

test.each([
  ['claude-code', 'skill-tool', 'a8ad0c84', ['alpha'], ['alpha', 'beta']],
  ['claude-code', 'typed-skill', '0edc6b4c', ['beta'], ['beta']],
  ['claude-code', 'read-and-failure', '90a192a1', ['delta', 'gamma'], ['delta', 'gamma']],
  ['claude-code', 'subagent', '40865b79', ['beta'], ['beta', 'delta']],
  ['claude-code', 'edit-denied', '367f0cec', [], []],
  ['codex', 'edit-denied', '01a2ca82-95fc', [], []],
])(
  '%s, %s: each use counts once, wherever among the hooks the transcript is read',
  async (tool, name, session, live, all) => {
    const { home, context, call, hook, used } = await withSkills()
    const payloads = capturedRecords(home, `hooks/${tool}-${name}.jsonl`)
    for (const payload of payloads) hook(tool, payload)
    expect(used()).toEqual(live)

    for (const capture of captureFiles(home, { at: NOW }))
      if (capture.path.includes(session)) writeCapture(home, capture)
    for (const order of [payloads, payloads.toReversed()]) {
      for (let cut = 0; cut <= order.length; cut++) {
        context.db.exec('DELETE FROM sm_events; DELETE FROM sm_transcripts')
        for (const payload of order.slice(0, cut)) hook(tool, payload)
        await call('app.scan', { quick: true })
        for (const payload of [...order.slice(cut), ...order]) hook(tool, payload)
        expect(used()).toEqual(all)
      }
    }
  },
)

test("Codex's reads count with no transcript, and its output tells a failed one", async () => {
  const { home, context, hook, used } = await withSkills()
  for (const payload of capturedRecords(home, 'hooks/codex-read.jsonl')) hook('codex', payload)
  expect(used()).toEqual(['alpha'])
  expect(context.db.all('SELECT name, status FROM sm_events')).toEqual([
    { name: 'alpha', status: 'ok' },
    { name: 'nope', status: 'failed' },
  ])
})

test("the transcript moves a Codex subagent's read into the turn of the person", async () => {
  const { home, context, call, hook, used } = await withSkills()
  const [read] = capturedRecords(home, 'hooks/codex-read.jsonl').filter(
    (each) => each.hook_event_name === 'PostToolUse',
  )
  hook('codex', {
    ...read,
    turn_id: '01a2ca82-a234-7942-b565-7d2802fea376',
    tool_use_id: 'exec-c2605172-49eb-4f57-8006-fb31f54b9726',
    tool_input: { command: 'cat ~/.agents/skills/delta/SKILL.md' },
  })
  for (const capture of captureFiles(home, { at: NOW }))
    if (capture.path.includes('a140')) writeCapture(home, capture)
  await call('app.scan', {})
  expect(used()).toEqual(['delta'])
  expect(context.db.all('SELECT turn FROM sm_events')).toEqual([
    { turn: '01a2ca82-9ef5-7441-8f20-d395d1e85f1f' },
  ])
})

test('a typed word counts only if the client has a skill of that name, and no other word is stored', async () => {
  const { home, context, hook, used, addSkills } = await withSkills()
  await addSkills('unlinked')
  home.link('project/.agents/skills/gamma', home.path('.claude/skills/gamma'))
  const cwd = home.mkdir('project/src')
  hook('claude-code', {
    prompt_id: 'a',
    cwd,
    hook_event_name: 'UserPromptExpansion',
    command_name: 'unlinked',
  })
  hook('codex', {
    turn_id: 'b',
    cwd,
    hook_event_name: 'UserPromptSubmit',
    prompt: 'Use $gamma, not $alpha or $secret',
  })
  expect(used()).toEqual(['gamma'])
  expect(context.db.all('SELECT name FROM sm_events')).toEqual([{ name: 'gamma' }])
})

test('a hook tells namesakes apart by the folder that the client loads from', async () => {
  const { home, call, hook } = await withSkills()
  const other = home.skill('.cursor/skills/alpha', 'Something else.')
  for (const payload of capturedRecords(home, 'hooks/claude-code-skill-tool.jsonl'))
    hook('claude-code', payload)
  await call('app.scan', {})
  const uses = Object.fromEntries(
    (await call('skills.list', {})).map(({ path, signals }) => [path, signals.usage.raw]),
  )
  expect(uses).toMatchObject({ [other]: null, [home.path('.claude/skills/alpha')]: 1 })
})

test('most payloads need no database, and odd ones store nothing', async () => {
  const { home, context } = await withSkills()
  const worthOpening = (tool: string, file: string) =>
    capturedRecords(home, `hooks/${file}.jsonl`).filter((payload) => mayHoldUse(tool, payload))
  expect(worthOpening('claude-code', 'claude-code-read-and-failure')).toHaveLength(2)
  expect(worthOpening('gemini-cli', 'gemini-cli')).toEqual([])

  const [load] = worthOpening('claude-code', 'claude-code-skill-tool')
  for (const key of ['prompt_id', 'tool_use_id', 'tool_name', 'tool_input', 'hook_event_name'])
    for (const odd of [undefined, null, 7, [], ''])
      recordHookUse(context, 'claude-code', { ...load, [key]: odd })
  recordHookUse(context, 'claude-code', { ...load, cwd: '/tmp/skills-manager-run-1' })
  expect(context.db.all('SELECT * FROM sm_events')).toEqual([])
})
