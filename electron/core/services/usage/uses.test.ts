import { describe, expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn, writeCodexTurn } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'

function withAlpha() {
  const core = startCore()
  const file = `${core.home.skill('.claude/skills/alpha')}/SKILL.md`
  const usage = async (id = 'alpha') => {
    await core.call('app.scan', {})
    const { signals, usage, lastUsed } = await core.call('skills.show', { id })
    return { uses: signals.usage.raw, bad: usage.outcomes.inferredBad, lastUsed }
  }
  return { ...core, file, usage }
}

const read = (file: string, failed = false) => ({ tool: 'Read', input: { file_path: file }, failed })
const write = (file: string) => ({ tool: 'Write', input: { file_path: file, content: '' } })
const load = (skill: string, failed = false) => ({ tool: 'Skill', input: { skill }, failed })
const bash = (command: string, output: string, failed: boolean) => ({
  tool: 'Bash',
  input: { command },
  output,
  failed,
})

const USED = { uses: 1, bad: 0, lastUsed: NOW }
const UNUSED = { uses: 0, bad: 0, lastUsed: null }
const FAILED = { uses: 0, bad: 1, lastUsed: null }
const FILE = '~/.claude/skills/alpha/SKILL.md'

test.each([
  ['a load and a read', [load('alpha'), read(FILE)], USED],
  ['a read, then an edit', [read(FILE), write('../.claude/skills/alpha/SKILL.md')], UNUSED],
  ['an edit in the shell, then a read', [bash(`sed -i s/a/b/ ${FILE}`, '', false), read(FILE)], UNUSED],
  ['a load, then an edit', [load('alpha'), write(FILE)], USED],
  ['a read, and an edit of a namesake', [read(FILE), write('drafts/alpha/SKILL.md')], USED],
  ['a read, and an edit of a card', [read(FILE), write('~/.claude/skills/alpha/references/a.md')], USED],
  ['a read at an unknown path', [read('/elsewhere/alpha/SKILL.md')], USED],
  ['a failed load', [load('alpha', true)], FAILED],
  ['a failed read', [read(FILE, true)], FAILED],
  ['a failed read where the skill never was', [read('/elsewhere/alpha/SKILL.md', true)], UNUSED],
  ['a failed load, then a read', [load('alpha', true), read(FILE)], USED],
  ['a read in a command that fails later', [bash(`cat ${FILE}; false`, 'Exit code 1\nBody', true)], USED],
  [
    'a read that a pipe hides the failure of',
    [bash(`cat ${FILE} | head`, `cat: ${FILE}: Permission denied`, false)],
    FAILED,
  ],
  [
    'a read beside one that fails',
    [bash(`cat ${FILE} b/SKILL.md`, 'Exit code 1\ncat: b/SKILL.md: No such file', true)],
    USED,
  ],
  ['a refused command', [bash(`cat ${FILE}`, 'Permission to use Bash was denied', true)], FAILED],
  ["a plugin's namesake", [load('kit:alpha')], UNUSED],
])('a turn with %s', async (_, calls, expected) => {
  const { home, usage } = withAlpha()
  writeClaudeTurn(home, NOW, calls)
  expect(await usage()).toEqual(expected)
})

const call = {
  type: 'function_call',
  name: 'shell',
  call_id: 'a',
  arguments: `{"command":["cat","${FILE}"]}`,
}
const script = (input: string) => ({ type: 'custom_tool_call', name: 'exec', call_id: 'b', input })

test.each([
  ['a call that has no finished item', [call], USED],
  [
    'a call that failed',
    [call, { type: 'function_call_output', call_id: 'a', output: `cat: ${FILE}: No such file` }],
    FAILED,
  ],
  ['a patch', [call, script(`tools.apply_patch("*** Begin Patch\\n*** Update File: ${FILE}\\n@@")`)], UNUSED],
  ['a scripted edit', [call, script(`tools.exec_command({cmd: "echo \\"x\\" >> ${FILE}"})`)], UNUSED],
  ['a scripted read that never ran', [script(`tools.exec_command({cmd: "cat ${FILE}"})`)], UNUSED],
])('a Codex turn with %s', async (_, items, expected) => {
  const { home, usage } = withAlpha()
  writeCodexTurn(home, NOW, items)
  expect(await usage()).toEqual(expected)
})

test('our own test runs never count', async () => {
  const { home, usage, call } = withAlpha()
  writeClaudeTurn(home, NOW, [load('alpha')], home.path('.skills-manager/state/runs/1'))
  writeClaudeTurn(home, NOW, [load('alpha')], '/tmp/skills-manager-run-x1/work')
  expect(await usage()).toEqual(UNUSED)
  expect((await call('app.overview', {})).observed).toEqual([])
})

test('uses count for 90 days', async () => {
  const { home, usage, call } = withAlpha()
  for (const days of [0, 7, 90, 90.01]) writeClaudeTurn(home, NOW - days * DAY_MS, [load('alpha')])
  expect(await usage()).toMatchObject({ uses: 3 })
  expect((await call('skills.show', { id: 'alpha' })).weeklyUses).toEqual([
    1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1,
  ])
})

test("Claude Code's own memory gives a last use and no count, and outlasts its file", async () => {
  const { home, usage } = withAlpha()
  const lastUsedAt = NOW - 40 * DAY_MS
  home.write(
    '.claude.json',
    JSON.stringify({ skillUsage: { alpha: { usageCount: 9, lastUsedAt }, odd: null } }),
  )
  expect(await usage()).toEqual({ ...UNUSED, lastUsed: lastUsedAt })
  home.write('.claude.json', '{"skillUs')
  expect(await usage()).toEqual({ ...UNUSED, lastUsed: lastUsedAt })
})

describe('attribution', () => {
  test('waits for a skill that is added later', async () => {
    const { home, usage, call } = withAlpha()
    writeClaudeTurn(home, NOW, [load('later')])
    expect(await call('app.scan', {})).toMatchObject({ transcriptsRead: 1, newUses: 0 })
    await call('skills.add', { source: home.skill('source/later'), confirm: true })
    expect(await usage('later')).toEqual(USED)
  })

  test('tells namesakes apart by path, through links too, and gives a bare name to neither', async () => {
    const { home, call } = withAlpha()
    const other = home.skill('.cursor/skills/alpha', 'Something else.')
    home.link('shortcut', other)
    writeClaudeTurn(home, NOW, [read('~/shortcut/SKILL.md')])
    writeClaudeTurn(home, NOW, [load('alpha')])
    await call('app.scan', {})
    const uses = (await call('skills.list', {})).map(({ path, signals }) => [path, signals.usage.raw])
    expect(Object.fromEntries(uses)).toEqual({ [other]: 1, [home.path('.claude/skills/alpha')]: 0 })
  })

  test('stays with a skill when another takes over its path', async () => {
    const { home, usage, call, context, file } = withAlpha()
    await call('skills.add', { source: home.skill('source/usurper'), confirm: true })
    writeClaudeTurn(home, NOW, [read(file)])
    await call('app.scan', {})
    context.db.run("UPDATE sm_known_paths SET skill_uid = (SELECT uid FROM sm_skills WHERE id = 'usurper')")
    expect([await usage(), await usage('usurper')]).toEqual([USED, UNUSED])
  })

  test('survives adoption', async () => {
    const { home, usage, call, file } = withAlpha()
    writeClaudeTurn(home, NOW, [read(file)])
    await call('app.scan', {})
    await call('skills.adopt', { confirm: true })
    writeClaudeTurn(home, NOW, [read(file)])
    writeClaudeTurn(home, NOW, [read(file), write('~/.skills-manager/skills/alpha/SKILL.md')])
    expect(await usage()).toMatchObject({ uses: 2 })
  })
})
