import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { callHook, LAUNCHER } from '#support/hooks.ts'
import { mcpClient } from '#support/mcp.ts'

const CARD = {
  title: 'T',
  scenario: 's',
  problem: 'p',
  root_cause: 'r',
  solution: 'x',
  anti_pattern: 'a',
  source: 'o',
}

async function startServer() {
  const home = new Home()
  const cli = cliFor(home)
  cli.ok('add', home.skill('source/foo'))
  const server = cli.start('mcp')
  onTestFinished(() => void server.kill())
  const { initialize, request, tool } = mcpClient(server)
  await initialize()
  return { home, cli, server, request, tool }
}

test('it has six tools, none of which approves, and ends with its client', async () => {
  const { home, cli, server, request, tool } = await startServer()
  const entry = home.read('.skills-manager/skills/foo/SKILL.md')
  expect((await request('tools/list')).tools.map(({ name }) => name)).toEqual([
    'search_skills',
    'load_skill',
    'record_outcome',
    'add_note',
    'add_card',
    'propose_change',
  ])

  expect(await tool('record_outcome', { id: 'foo', outcome: 'bad' })).toMatchObject({ isError: true })
  await tool('load_skill', { id: 'foo', file: 'SKILL.md' })
  await tool('record_outcome', { id: 'foo', outcome: 'bad' })
  await tool('propose_change', {
    id: 'foo',
    reason: 'Why not',
    old_text: 'Steps',
    new_text: 'Changed',
    confirm: true,
  })

  expect(home.read('.skills-manager/skills/foo/SKILL.md')).toBe(entry)
  expect(cli.json('show', 'foo').usage.outcomes).toEqual({
    ratedGood: 0,
    ratedBad: 0,
    testedGood: 0,
    testedBad: 0,
    inferredGood: 0,
    inferredBad: 1,
  })
  expect(cli.json('log')[0]).toMatchObject({ via: 'mcp', reason: 'Why not' })
  expect(cli.run('approve', 'foo', '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('--proposal'),
  })
  cli.ok('approve', 'foo', '--proposal', '1', '--yes')
  expect(home.read('.skills-manager/skills/foo/SKILL.md')).toContain('Changed for foo.')

  server.stdin.end()
  expect(await once(server, 'exit')).toEqual([0, null])
})

test('notes to one server are one conversation, unless the client names it, and keep no secret', async () => {
  const { cli, request, tool } = await startServer()
  const note = { id: 'foo', text: 'The registry login expired' }
  await tool('add_card', { id: 'foo', ...CARD, problem: note.text, solution: 'Set password=hunter22' })
  for (let count = 0; count < 3; count++) await tool('add_note', note)
  expect(cli.json('notes', 'list').occasions).toEqual({ t: 1 })
  expect(cli.json('card', 'list', 'foo')[0].solution).toBe('Set password=[hidden]')

  const inSession = (sessionId: string) =>
    request('tools/call', { name: 'add_note', arguments: note, _meta: { sessionId } })
  await inSession('second')
  expect((await inSession('third')).content[0].text).toContain('A principle now waits in Review')
})

test('a change made over MCP leaves a connected tool’s hooks and server working', async () => {
  const { home, cli, tool } = await startServer()
  home.mkdir('.claude')
  cli.ok('connect', 'claude-code', '--yes')
  const launcher = home.read(LAUNCHER)

  await tool('add_note', { id: 'foo', text: 'The registry login expired' })
  expect(home.read(LAUNCHER)).toBe(launcher)
  expect(callHook(home, 'claude-code', { hook_event_name: 'SessionStart' }).reply).toBeDefined()
  expect(cli.json('notes', 'list').notes).toHaveLength(1)
})

test('an agent cannot consent to an upload, and bad calls get their cause', async () => {
  const { home, tool } = await startServer()
  const failure = (text: string) => ({ isError: true, content: [{ text: expect.stringContaining(text) }] })
  home.git('.skills-manager/skills', 'init')
  home.git('.skills-manager/skills', 'remote', 'add', 'origin', home.path('remote.git'))

  expect(await tool('add_card', { id: 'foo', ...CARD })).toMatchObject(failure("needs a person's consent"))
  expect(await tool('add_card', { id: 'foo', ...CARD, solution: '' })).toMatchObject(failure('solution'))
  expect(await tool('load_skill', { id: 'bar' })).toMatchObject(failure('no skill “bar”'))
  expect(await tool('propose_change', { id: 'foo', reason: 'x', old_text: 'Steps' })).toMatchObject(
    failure('Give either'),
  )
})

test('a card with only a title and a solution is added, found and loaded', async () => {
  const { request } = await startServer()
  const say = async (name: string, input: object) =>
    (await request('tools/call', { name, arguments: input })).content[0].text
  await say('add_card', { id: 'foo', title: 'Drain first', solution: 'Empty the pgbouncer pool' })
  expect(JSON.parse(await say('search_skills', { query: 'pgbouncer' }))).toMatchObject({
    skills: [{ id: 'foo', matching_card: 'Drain first' }],
  })
  expect(await say('load_skill', { id: 'foo' })).toContain(
    '### Drain first\nSolution: Empty the pgbouncer pool',
  )
})
