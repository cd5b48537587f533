import fs from 'node:fs'
import { expect, test } from 'vitest'
import { allUses } from '#support/uses.ts'
import { installGeminiCapture, jsonLines } from '#support/captures.ts'
import { NOW, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'

const FILE = '~/.agents/skills/alpha/SKILL.md'

function withAlpha(home = new Home(), env = {}) {
  const { call, context } = startCore(home, env)
  home.mkdir('.gemini')
  home.skill('.agents/skills/alpha')
  const uses = async () => {
    await call('app.scan', {})
    return allUses(context)
  }
  return { home, context, uses }
}

test('a call that is written twice is one use, in its project, wherever a scan stops', async () => {
  const { home, context, uses } = withAlpha()
  const { path, text } = installGeminiCapture(home, { at: NOW })
  home.write(path, '')
  for (const line of text.split(/(?<=\n)/)) {
    fs.appendFileSync(home.path(path), line)
    await uses()
  }
  expect(await uses()).toMatchObject([{ tool: 'gemini-cli', cwd: home.path('project'), good: true }])
  expect(context.db.all('SELECT kind, path FROM sm_events')).toEqual(
    ['model', 'edit'].map((kind) => ({ kind, path: home.path('.agents/skills/alpha') })),
  )
})

test('follows GEMINI_CLI_HOME, and reads nothing but chats', async () => {
  const home = new Home()
  const { uses } = withAlpha(home, { GEMINI_CLI_HOME: home.path('moved') })
  const { path, text } = installGeminiCapture(home, { at: NOW })
  home.write('moved/.gemini/tmp/project/tool-outputs/copy.jsonl', text)
  expect(await uses()).toEqual([])
  home.write(`moved/${path}`, text)
  expect(await uses()).toHaveLength(1)
})

const called = (name: string, args: object, status = 'success', resultDisplay = '') => ({
  type: 'gemini',
  toolCalls: [{ id: 'call', name, args, status, resultDisplay }],
})
const PROMPT = { type: 'user', content: [{ text: 'A task' }] }
const RESULT = { type: 'user', content: [{ functionResponse: {} }] }
const READ = called('read_file', { file_path: FILE })
const activate = (status: string) => called('activate_skill', { name: 'alpha' }, status)
const mcp = (status: string) => called('mcp_skills-manager_load_skill', { id: 'alpha' }, status)
const shell = (output: string) =>
  called(
    'run_shell_command',
    { command: 'cat SKILL.md', dir_path: '~/.agents/skills/alpha' },
    'success',
    output,
  )
const [GOOD, INTERRUPTED, FAILED] = [{ good: true }, { loaded: true, good: false }, { loaded: false }]

test.each([
  ['a load and a read in one turn', [activate('success'), RESULT, READ], [GOOD]],
  ['a read in each of two turns', [READ, PROMPT, READ], [GOOD, GOOD]],
  ['a read, and a refused edit', [READ, RESULT, called('replace', { file_path: FILE }, 'error')], []],
  ['a load that is never approved', [activate('scheduled'), activate('cancelled')], []],
  ['a failed load', [activate('error')], [FAILED]],
  ['a shell read', [shell('Body')], [GOOD]],
  ['a failed shell read', [shell('cat: SKILL.md: Permission denied')], [FAILED]],
  ['an interrupt', [READ, { type: 'info', content: 'Request cancelled.' }], [INTERRUPTED]],
  ['a load from our server', [mcp('success')], [GOOD]],
  ['a load that our server refuses', [mcp('error')], []],
])('%s', async (_, records, expected) => {
  const { home, uses } = withAlpha()
  const timestamp = new Date(NOW)
  const lines = [PROMPT, ...records].map((record, index) => ({ id: `r${index}`, timestamp, ...record }))
  home.write('.gemini/tmp/project/chats/session.jsonl', jsonLines(lines))
  expect(await uses()).toMatchObject(expected)
})

test("a subagent's load belongs to the turn of its parent", async () => {
  const { home, uses } = withAlpha()
  const write = (name: string, records: [number, object][]) =>
    home.write(
      `.gemini/tmp/project/chats/${name}.jsonl`,
      jsonLines(records.map(([at, record]) => ({ id: `r${at}`, timestamp: new Date(NOW + at), ...record }))),
    )
  write('session-2026-01-01T00-00-abcd1234', [
    [1, PROMPT],
    [2, READ],
    [5, RESULT],
    [6, PROMPT],
  ])
  write('abcd1234-5678/first', [
    [3, PROMPT],
    [4, READ],
  ])
  expect(await uses()).toHaveLength(1)
  write('abcd1234-5678/second', [
    [7, PROMPT],
    [8, READ],
  ])
  expect(await uses()).toHaveLength(2)
})
