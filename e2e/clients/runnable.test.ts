import { describe, expect, test } from 'vitest'
import { writeRouted } from '#support/routing.ts'
import { claudeCode, CLIENTS, type Client } from './clients.ts'
import { connectedSession } from './session.ts'

async function start(client: Client) {
  const session = await connectedSession(client)
  const restarts = writeRouted(session.home)
  session.cli.ok('add', 'source', '--skill', 'order', 'restart', '--yes')
  for (const id of ['order', 'restart']) session.cli.ok('trust', id, '--yes')
  return { ...session, restarts }
}

describe.each(CLIENTS)('$tool', (client) => {
  test('a runnable skill answers over MCP and from the prompt hook, and a write waits for the person', async () => {
    const { cli, converse, restarts } = await start(client)
    cli.ok('trust', 'order', '--on-prompt', 'on', '--yes')

    const requests = await converse('Where is order 7?', [
      client.mcp('run_order', { id: 8 }),
      client.mcp('run_restart', { host: 'web-1' }),
    ])

    expect(requests[0]).toContain('Order 7 has shipped')
    expect(requests[1]).toContain('Order 8 has shipped')
    expect(requests[2]).toMatch(/Nothing has run.*--confirm --request/)
    expect(restarts()).toEqual([])
  })
})

test('Claude Code passes our question on, and a yes runs the write', async () => {
  const { home, converse, restarts } = await start(claudeCode)
  // With no screen, the client takes the person's answer from this hook of theirs.
  const answer = { hookEventName: 'Elicitation', action: 'accept', content: { confirm: true } }
  const command = `cat > ${home.path('question.json')}; echo '${JSON.stringify({ hookSpecificOutput: answer })}'`
  const settings = JSON.parse(home.read('.claude/settings.json'))
  settings.hooks.Elicitation = [{ hooks: [{ type: 'command', command }] }]
  home.write('.claude/settings.json', JSON.stringify(settings))

  const requests = await converse('reboot web-1', [claudeCode.mcp('run_restart', { host: 'web-1' })])

  expect(JSON.parse(home.read('question.json')).message).toContain('{"host":"web-1"}')
  expect(requests[1]).toContain('Done: web-1 is back')
  expect(restarts()).toEqual(['web-1'])
})
