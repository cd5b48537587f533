import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { createInterface } from 'node:readline'

/** Talks JSON-RPC to a started MCP server. `answer` stands for the person, when the server asks them something. */
export function mcpClient(
  server: ChildProcessWithoutNullStreams,
  answer?: (params: { message: string }) => object,
) {
  const received = new EventEmitter()
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  createInterface({ input: server.stdout }).on('line', (line) => {
    const { id, method, params, result, error } = JSON.parse(line)
    if (method === 'elicitation/create') send({ id, result: answer?.(params) })
    else received.emit(method ?? String(id), result ?? { error })
  })
  let serial = 0
  const request = async (method: string, params = {}) => {
    send({ id: ++serial, method, params })
    return (await once(received, String(serial)))[0]
  }
  const initialize = async () => {
    const capabilities = answer ? { elicitation: {} } : {}
    const clientInfo = { name: 'test', version: '1' }
    await request('initialize', { protocolVersion: '2025-06-18', capabilities, clientInfo })
    send({ method: 'notifications/initialized' })
  }
  const tool = (name: string, input: object, extra = {}) =>
    request('tools/call', { name, arguments: input, ...extra })
  return { request, initialize, tool, received }
}
