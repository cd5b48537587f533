import assert from 'node:assert/strict'
import { once } from 'node:events'
import { cliFor } from '#support/cli.ts'
import { person, skill, writeConversation } from '#support/conversations.ts'
import type { Home } from '#support/home.ts'
import { callHook } from '#support/hooks.ts'
import { mcpClient } from '#support/mcp.ts'
import type { Timer } from './run.ts'

interface Subject {
  id: string
  path: string
  description: string
}

/** Each event that `connect` has registered with Claude Code. */
export async function timeHooks(home: Home, { id, path, description }: Subject, timed: Timer) {
  const payloads = {
    SessionStart: {},
    UserPromptSubmit: { prompt: `I need help. ${description}` },
    UserPromptExpansion: { command_name: id },
    PreToolUse: { tool_name: 'Edit', tool_input: { file_path: `${path}/SKILL.md` } },
    PostToolUse: { tool_name: 'Skill', tool_input: { skill: id }, tool_response: { success: true } },
    PostToolUseFailure: {
      tool_name: 'Bash',
      tool_input: { command: 'npm test' },
      error: 'Error: no such script',
    },
    Stop: { transcript_path: writeConversation(home, Date.now(), [person('Go'), skill(id)]) },
  }
  for (const event of Object.keys(JSON.parse(home.read('.claude/settings.json')).hooks))
    await timed(`Hook ${event}`, () => {
      assert.ok(payloads[event], 'The benchmark has no payload for this event.')
      const payload = { hook_event_name: event, session_id: 's', prompt_id: 'p', ...payloads[event] }
      return () => assert.equal(callHook(home, 'claude-code', payload).err, '')
    })
}

/** Each tool that the server lists. */
export async function timeMcpTools(home: Home, { id, description }: Subject, timed: Timer) {
  const inputs = {
    search_skills: { query: description },
    load_skill: { id },
    record_outcome: { id, outcome: 'good' },
    add_note: { id, text: 'The cache was stale' },
    add_card: { id, title: 'Clear the cache', solution: 'Clear it first.' },
    propose_change: { id, reason: 'Slips', old_text: `name: ${id}`, new_text: `name: ${id}\n# Checked` },
  }
  const server = cliFor(home).start('mcp', '--tool', 'claude-code')
  const client = mcpClient(server)
  await timed('`mcp`, until it answers', () => client.initialize)
  for (const { name } of (await client.request('tools/list')).tools)
    await timed(`MCP ${name}`, () => {
      assert.ok(inputs[name], 'The benchmark has no input for this tool.')
      return async () => {
        const reply = await client.tool(name, inputs[name])
        assert.ok(!reply.isError && !reply.error, JSON.stringify(reply))
      }
    })
  server.stdin.end()
  await once(server, 'close')
}
