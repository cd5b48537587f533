import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { complaintAbout } from './vendor-rules.ts'

export interface ModelRequest {
  model: string
  system: string
  /** The first message. */
  prompt: string
  /** Without the system's. A tool's result has the role `tool`. */
  messages: { role: string; content: string }[]
  /** The names of the tools on offer. */
  tools: string[]
  path: string
  headers: IncomingHttpHeaders
  body: Record<string, unknown>
}

export const TEST_KEY = 'sk-stand-in-0123456789'
export const USAGE = { input: 100, output: 20 }

function textOf(content): string {
  if (!Array.isArray(content)) return content ?? ''
  return content.map((part) => part.text ?? textOf(part.content)).join('\n')
}

function readRequest(body, path: string, headers: IncomingHttpHeaders): ModelRequest {
  const all = (body.messages ?? body.input).map(({ role = 'assistant', content, output }) => ({
    role: output || content?.[0]?.type === 'tool_result' ? 'tool' : role.replace('developer', 'system'),
    content: textOf(content ?? output),
  }))
  const messages = all.filter(({ role }) => role !== 'system')
  const system = textOf(body.system ?? all.find(({ role }) => role === 'system')?.content)
  const tools = (body.tools ?? []).map((tool) => tool.name ?? tool.function.name)
  return { model: body.model, system, prompt: messages[0].content, messages, tools, path, headers, body }
}

function anthropicReply(model: string, id: string, text: string, call) {
  return {
    type: 'message',
    id,
    model,
    role: 'assistant',
    content: [call ? { type: 'tool_use', id, name: call.name, input: call.input } : { type: 'text', text }],
    stop_reason: call ? 'tool_use' : 'end_turn',
    usage: { input_tokens: USAGE.input, output_tokens: USAGE.output },
  }
}

function openAiReply(model: string, id: string, text: string, call) {
  const called = call && { name: call.name, arguments: JSON.stringify(call.input) }
  const said = call ? { tool_calls: [{ id, type: 'function', function: called }] } : { content: text }
  return {
    id,
    model,
    choices: [{ message: { role: 'assistant', ...said }, finish_reason: call ? 'tool_calls' : 'stop' }],
    usage: { prompt_tokens: USAGE.input, completion_tokens: USAGE.output },
  }
}

function responsesReply(model: string, id: string, text: string, call) {
  const said = call
    ? { type: 'function_call', id, call_id: id, name: call.name, arguments: JSON.stringify(call.input) }
    : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] }
  const thought = { type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content: 'sealed' }
  const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output }
  return { id, model, created_at: 1, output: [thought, said], usage }
}

function ollamaReply(model: string, _id: string, text: string, call) {
  const said = call
    ? { tool_calls: [{ function: { name: call.name, arguments: call.input } }] }
    : { content: text }
  const counts = { prompt_eval_count: USAGE.input, eval_count: USAGE.output }
  return {
    model,
    message: { role: 'assistant', content: '', ...said },
    done: true,
    done_reason: 'stop',
    ...counts,
  }
}

const WRITERS = new Map<string, (model: string, id: string, text: string, call) => object>([
  ['/v1/messages', anthropicReply],
  ['/v1/chat/completions', openAiReply],
  ['/v1/responses', responsesReply],
  ['/api/chat', ollamaReply],
])

/**
 * A stand-in on loopback for the Anthropic, OpenAI-compatible and Ollama APIs, closed with the test. `answer` returns, or
 * promises, `{ text }`, `{ toolCall: { name, input } }`, `{ status, body? }`, or any other value as a structured answer.
 * It runs in this process, so start the command line without blocking it.
 */
export async function startModel(
  answer: (request: ModelRequest) => unknown,
  onFinished: (close: () => void) => void = onTestFinished,
) {
  const requests: ModelRequest[] = []
  /** The models that Ollama has in memory. */
  const loaded: { name: string; context_length: number }[] = []
  const server = createServer((incoming, response) => {
    // A retry waits as long as this header says.
    const send = (status: number, body: unknown) =>
      response
        .writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' })
        .end(JSON.stringify(body))
    const fail = (status: number, message: string) =>
      send(
        status,
        incoming.url === '/api/chat'
          ? { error: message }
          : { type: 'error', error: { type: 'api_error', message } },
      )
    const serve = async () => {
      const path = incoming.url ?? ''
      if (path === '/api/ps') return send(200, { models: loaded })
      const write = WRITERS.get(path)
      if (!write) return fail(404, `No ${path} here`)
      const request = readRequest(await json(incoming), path, incoming.headers)
      const id = `call_${requests.push(request)}`
      const complaint = complaintAbout(path, request.body, request.headers)
      if (complaint) return fail(400, complaint)
      const reply = (await answer(request)) as {
        status?: unknown
        body?: unknown
        text?: string
        toolCall?: unknown
      } | null
      if (typeof reply?.status === 'number' && reply.body) return send(reply.status, reply.body)
      if (typeof reply?.status === 'number') return fail(reply.status, reply.text ?? 'The stand-in refuses')
      const text = Object.keys(reply ?? {}).join() === 'text' ? (reply?.text ?? '') : JSON.stringify(reply)
      return send(200, write(request.model, id, text, reply?.toolCall))
    }
    serve().catch((error) => fail(400, `The script failed: ${error}`))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const env = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: TEST_KEY,
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: TEST_KEY,
    DEEPSEEK_BASE_URL: `${url}/v1`,
    OLLAMA_HOST: url,
  }
  return { env, requests, loaded }
}

/** A simulated agent that loads a skill, and answers `Done` only if it finds these words there. */
export const doneIfSkillSays =
  (skill: string, words: string) =>
  ({ messages }: ModelRequest) => {
    const loaded = messages.find(({ role }) => role === 'tool')
    if (!loaded) return { toolCall: { name: 'Skill', input: { skill } } }
    return { text: loaded.content.includes(words) ? 'Done' : 'Hm' }
  }

/** A simulated agent that loads a skill, and then says whatever it read. */
export const parrotOf =
  (skill: string) =>
  ({ messages }: ModelRequest) =>
    messages.length === 1
      ? { toolCall: { name: 'Skill', input: { skill } } }
      : { text: messages.at(-1)?.content }
