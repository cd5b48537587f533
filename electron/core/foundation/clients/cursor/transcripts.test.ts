import fs from 'node:fs'
import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { meaning } from '#core/foundation/db/migrations/012-meaning.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { recordMcpLoad } from '#core/services/usage/reported.ts'
import { allUses } from '#support/uses.ts'
import { jsonLines } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'

const FILE = '~/.cursor/skills/alpha/SKILL.md'

const said = (text: string) => ({ role: 'user', message: { content: [{ type: 'text', text }] } })
const called = (name: string, input: unknown) => ({
  role: 'assistant',
  message: { content: [{ type: 'tool_use', name, input }] },
})
const PROMPT = said('<user_query>\nA task\n</user_query>')
const READ = called('Read', { path: FILE })
const MCP = called('CallMcpTool', {
  server: 'user-skills-manager',
  toolName: 'load_skill',
  arguments: { id: 'alpha' },
})

function withAlpha() {
  const { home, call, context } = startCore()
  home.skill('.cursor/skills/alpha')
  home.mkdir('code/my')
  const project = home.mkdir('code/my-app.v2')
  const slug = project.replaceAll(/[^a-z0-9]+/gi, '-').replace(/^-/, '')
  const write = async (records: object[], at = NOW, name = 'id') => {
    const path = home.write(`.cursor/projects/${slug}/agent-transcripts/id/${name}.jsonl`, jsonLines(records))
    fs.utimesSync(path, new Date(at), new Date(at))
    await call('app.scan', {})
    return allUses(context)
  }
  return { context, project, write }
}

test('a use keeps the file time at which it was first seen, through growth and rewriting', async () => {
  const { project, write } = withAlpha()
  const first = { tool: 'cursor', cwd: project, at: NOW - 3 * DAY_MS }
  const second = { ...first, at: NOW - DAY_MS }
  expect(await write([PROMPT, READ], first.at)).toMatchObject([first])
  expect(await write([PROMPT, READ, READ, PROMPT, READ], second.at)).toMatchObject([first, second])
  expect(await write([said('Reworded'), READ, PROMPT, READ])).toMatchObject([first, second])
})

const ATTACHED = `<manually_attached_skills>\nSkill Name: alpha\nPath: ${FILE}\nBody\n</manually_attached_skills>`

test.each([
  ['an attached skill', [said(ATTACHED), READ], [{ typed: true }]],
  [
    'a skill that is only named',
    [said(`Skill Name: alpha\nPath: ${FILE}`), called('Grep', { path: FILE })],
    [],
  ],
  [
    'a shell read',
    [called('Shell', { command: 'cat alpha/SKILL.md', working_directory: '~/.cursor/skills' })],
    [{ good: true }],
  ],
  ['a read, then an edit', [READ, called('StrReplace', { path: FILE })], []],
  ['a read, then a patch', [READ, called('ApplyPatch', `*** Update File: ${FILE}\n@@`)], []],
  [
    'an interrupt',
    [READ, { type: 'turn_ended', status: 'error', error: 'User aborted request' }],
    [{ good: false }],
  ],
  ['another error', [READ, { type: 'turn_ended', status: 'error', error: 'Overloaded' }], [{ good: true }]],
  ['a load that our server never granted', [MCP], []],
])('%s', async (_, records, expected) => {
  expect(await withAlpha().write([PROMPT, ...records])).toMatchObject(expected)
})

test('a load that our server granted joins its turn, however much later the file is dated', async () => {
  const { context, write } = withAlpha()
  await write([])
  recordMcpLoad(context, { tool: 'cursor', skill: requireSkill(context, 'alpha'), meta: {} })
  expect(await write([PROMPT, MCP, READ], NOW + DAY_MS / 4)).toMatchObject([{ at: NOW, loaded: true }])
})

const asked = (task: string, time?: string) =>
  said(
    `${time ? `<timestamp>Tuesday, Jul 21, 2026, ${time} (UTC+3)</timestamp>\n` : ''}<user_query>\n${task}\n</user_query>`,
  )
const delegated = (prompt: string, tool = 'Subagent') => called(tool, { subagent_type: 'explore', prompt })

test('a subagent works within the turn that gave it its task', async () => {
  const { write } = withAlpha()
  await write([
    PROMPT,
    READ,
    delegated('Find bugs'),
    delegated('Find typos', 'Task'),
    PROMPT,
    delegated('Fix'),
  ])
  const stopped = { type: 'turn_ended', status: 'aborted' }
  await write([asked('Find bugs'), READ, stopped], NOW, 'subagents/a')
  expect(await write([asked('Find typos'), READ], NOW, 'subagents/b')).toMatchObject([{ good: true }])
  expect(await write([asked('Find typos'), READ, asked('Fix'), READ], NOW, 'subagents/b')).toHaveLength(2)
})

test('the time tells apart two turns that gave the same task, and finds one whose call is not yet written', async () => {
  const { write } = withAlpha()
  const turn = (time: string) => [asked('Go', time), READ, delegated('Find bugs')]
  await write([
    asked('Go', '9:05 AM'),
    delegated('Find bugs'),
    ...turn('1:11 PM'),
    asked('Go', '2:00 PM'),
    READ,
  ])
  expect(await write([asked('Find bugs', '9:06 AM'), READ], NOW, 'subagents/a')).toHaveLength(3)
  expect(await write([asked('Find bugs', '1:11 PM'), READ], NOW, 'subagents/b')).toHaveLength(3)
  expect(await write([asked('Find typos', '2:01 PM'), READ], NOW, 'subagents/c')).toHaveLength(3)
})

test('a subagent whose parent left no transcript counts by itself', async () => {
  expect(await withAlpha().write([asked('Find bugs'), READ], NOW, 'subagents/a')).toHaveLength(1)
})

test('an upgrade mends the counts of subagents that were read before, and loses no use or verdict', async () => {
  const { context, write } = withAlpha()
  await write([PROMPT, READ, delegated('Find bugs'), delegated('Find typos')])
  await write([asked('Find bugs'), READ], NOW, 'subagents/a')
  await write([asked('Find typos'), READ], NOW, 'subagents/gone')
  const { db } = context
  db.exec("UPDATE sm_events SET turn = transcript || ':1'")
  db.exec("INSERT INTO sm_verdicts SELECT serial, 0 FROM sm_events WHERE transcript = 'a.jsonl'")
  expect(allUses(context)).toHaveLength(3)
  fs.unlinkSync(db.get("SELECT path FROM sm_transcripts WHERE path GLOB '*gone.jsonl'").path)

  db.exec(/DELETE FROM sm_transcripts.*/.exec(meaning)[0])
  expect(await write([], NOW, 'other')).toMatchObject([
    { judged: true, good: false, loads: [{}, {}] },
    { loads: [{ transcript: 'gone.jsonl' }] },
  ])
})
