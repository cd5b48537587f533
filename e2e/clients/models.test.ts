import assert from 'node:assert'
import { chmodSync, readdirSync } from 'node:fs'
import { delimiter } from 'node:path'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { budgetFor, chooseModel } from '#core/services/models/choose.ts'
import { refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { CLIENTS } from './clients.ts'
import { startStandIn } from './stand-in.ts'

const QUESTION = { system: 'You pick a colour.', prompt: 'Which?', schema: z.object({ colour: z.string() }) }

describe.each([
  { program: 'claude', tool: 'claude-code', id: 'claude-haiku-4-5', hooks: '.claude/settings.json' },
  { program: 'codex', tool: 'codex', id: 'gpt-5.5', hooks: '.codex/hooks.json' },
])('the real $program as a model', ({ program, tool, id, hooks }) => {
  const client = CLIENTS.find((each) => each.tool === tool) ?? assert.fail(tool)

  /** A user with a skill, a hook and an MCP server, none of which may take part. */
  async function start(name = program, path = '') {
    const { url, threads } = await startStandIn()
    const home = new Home()
    client.configure(home, url + path)
    home.skill(`${client.skillsDir}/private-skill`)
    const hook = [{ hooks: [{ type: 'command', command: `touch ${home.path('hook-ran')}` }] }]
    home.write(hooks, JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook } }))
    const server = { command: 'touch', args: [home.path('server-ran')] }
    home.write('.claude.json', JSON.stringify({ mcpServers: { mine: server } }))
    home.write('.claude/CLAUDE.md', 'private-memory')
    home.write('.codex/AGENTS.md', 'private-memory')
    if (program === 'codex') {
      const entry = `[mcp_servers.mine]\ncommand = "touch"\nargs = ${JSON.stringify(server.args)}\n`
      home.write('.codex/config.toml', `${home.read('.codex/config.toml')}\n${entry}`)
    }
    const [node, script] = client.command('', home)
    chmodSync(home.write(`bin/${program}`, `#!/bin/sh\nexec ${node} '${script}' "$@"\n`), 0o755)
    const PATH = home.path('bin') + delimiter + home.env.PATH
    const { context } = startCore(home, { ...client.env(url + path), PATH })
    const budget = budgetFor(context)
    return {
      home,
      ...threads.main,
      spent: budget.meter(),
      model: chooseModel(context, budget, name) ?? assert.fail(name),
    }
  }

  test.each([program, `${program}:${id}`])(
    '%s answers with no shell, skills, hooks or transcript',
    async (name) => {
      const { home, moves, requests, model, spent } = await start(name)
      moves.push({ say: '{"colour":"teal"}' })
      const prompt = `/clear --help Which? $private-skill @${home.write('notes.txt', 'private-notes')} `
      expect(await model.ask({ ...QUESTION, prompt })).toEqual({ colour: 'teal' })

      expect(requests).toHaveLength(1)
      const sent = JSON.parse(requests[0])
      expect((sent.tools ?? []).filter((offered) => offered.name !== 'apply_patch')).toEqual([])
      if (name !== program) expect(sent.model).toBe(id)
      expect(requests[0]).toContain(QUESTION.system)
      expect(requests[0]).toContain('/clear --help Which?')
      expect(requests[0]).not.toMatch(
        /for private-skill|private-(?:memory|notes)|### `exec_command|"name":"exec_command|spawn_agent/,
      )
      expect(['hook-ran', 'server-ran'].filter((file) => home.has(file))).toEqual([])
      const files = readdirSync(home.root, { recursive: true, encoding: 'utf8' })
      expect(files.filter((file) => file.endsWith('.jsonl'))).toEqual([])
      expect(spent()).toMatchObject({ inputTokens: 10, outputTokens: 1 })
    },
  )

  test('it plays mocked tools', async () => {
    const { moves, requests, model } = await start()
    moves.push({ say: '{"tool":"read","input":{"path":"a.txt"}}' }, { say: '{"answer":"Read it."}' })
    const read = {
      description: 'Reads.',
      input: z.object({ path: z.string() }),
      run: ({ path = '' }) => `text of ${path}`,
    }
    const done = await model.act({ ...QUESTION, tools: { read }, maxTurns: 3, maxSeconds: 120 })
    expect(done).toMatchObject({ text: 'Read it.', finished: true, cost: { inputTokens: 20 } })
    expect(requests[1]).toContain('text of a.txt')
  })

  test('it cannot write a file', async () => {
    const { home, moves, requests, model } = await start()
    moves.push(client.create(home.path('made.txt'), 'text'), { say: '{"colour":"teal"}' })
    await model.ask(QUESTION)
    expect(requests[1]).toMatch(/No such tool|read-only/)
    expect(home.has('made.txt')).toBe(false)
  })

  test('an answer that was cut is an error, even if the program goes on with it', async () => {
    const { moves, model } = await start()
    moves.push({ say: 'I would not say', cut: true }, { say: '{"colour":"teal"}' })
    await expect(model.ask(QUESTION)).rejects.toThrow(/cut short|max_output_tokens/)
  })

  test('an API error is a refusal', async () => {
    const { model } = await start(program, '/v1/nowhere#')
    await expect(model.ask(QUESTION)).rejects.toMatchObject(refusal('error.modelFailed', { model: program }))
  })
})
