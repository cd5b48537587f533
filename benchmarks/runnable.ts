import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { callHook } from '#support/hooks.ts'
import { mcpClient } from '#support/mcp.ts'
import { writeRunnable } from '#support/runnable.ts'
import { writeCorpus } from './corpus.ts'
import { time, type Row } from './measure.ts'

const CALLS_PER_RUN = 7
const RUNNABLES = 20
const TEXT = 'Where is order-0 1234?'
const ANSWER = /1234 has shipped/

/** A request's whole time, less that of its handler started directly, against a bare start of the same Node. */
export async function benchRunnable(runs: number): Promise<Row[]> {
  const home = new Home()
  const { ok, start } = cliFor(home)
  writeCorpus(home.path('source'), 1000 - RUNNABLES)
  for (let index = 0; index < RUNNABLES; index++) {
    writeRunnable(home, `source/order-${index}`, {
      manifest: {
        trigger: { keywords: [`order-${index}`], patterns: [`where is order-${index} (?<id>\\d+)`] },
        inputs: [{ name: 'id', type: 'integer', required: true }],
        outputs: { type: 'object', required: ['msg'] },
      },
      executor: { command: [process.execPath, 'handler.cjs'], env: ['ELECTRON_RUN_AS_NODE'] },
      handler: 'return { msg: `${input.id} has shipped` }',
    })
  }
  ok('add', 'source', '--yes')
  ok('slim', 'claude-code', '--yes')
  ok('trust', 'order-0', '--yes')
  ok('trust', 'order-0', '--on-prompt', 'on', '--yes')
  const server = start('mcp')
  const { initialize, tool } = mcpClient(server)
  await initialize()

  const asNode = { ELECTRON_RUN_AS_NODE: '1' }
  const node = (...args: string[]) =>
    spawnSync(process.execPath, args, { env: { ...home.env, ...asNode }, input: '{"id":1234}' })
  const hook = (prompt: string) =>
    callHook(home, 'claude-code', { hook_event_name: 'UserPromptSubmit', prompt }, asNode)
  const ways: { name: string; send: () => unknown; anyway?: () => unknown }[] = [
    { name: 'the running MCP server', send: () => tool('route_request', { text: TEXT }) },
    { name: 'the prompt hook, with its own start', send: () => hook(TEXT) },
    // A connected tool starts the hook for every prompt, whatever it says.
    {
      name: 'the prompt hook, beyond a call that runs nothing',
      send: () => hook(TEXT),
      anyway: () => hook('Good morning'),
    },
    { name: '`run`, with its own start', send: () => ok('run', 'order-0', '--input', '{"id":1234}') },
    { name: '`ask`, with its own start', send: () => ok('ask', TEXT) },
  ]
  const rows: Row[] = []
  for (const { name, send, anyway } of ways) {
    const row: Row = {
      work: `Routing and checks, less the handler: ${name}`,
      baseline: '`node -e 0`',
      ours: [],
      theirs: [],
      target: { atMost: 1 },
    }
    for (let call = 0; call < runs * CALLS_PER_RUN; call++) {
      row.theirs.push(time(() => node('-e', '0')))
      const handler = time(() =>
        assert.match(String(node(home.path('source/order-0/handler.cjs')).stdout), ANSWER),
      )
      const paidAnyway = anyway ? time(anyway) : 0
      const began = performance.now()
      assert.match(JSON.stringify(await send()), ANSWER, name)
      row.ours.push(performance.now() - began - handler - paidAnyway)
    }
    rows.push(row)
  }
  server.stdin.end()
  return rows
}
