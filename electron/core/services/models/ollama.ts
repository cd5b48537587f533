// Ollama's own API. Its OpenAI-compatible one cannot ask for a context size, and cuts what does not fit. The AI SDK's
// providers for Ollama cannot turn that cutting off.
import { APICallError } from 'ai'
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import { parseFields, text } from '#core/foundation/transcripts/json.ts'
import type { ChatModel, ChatReply, ChatRequest } from './chat-model.ts'

/** Ollama reloads the model whenever the size changes, so sizes are few: this one, doubled as often as needed. */
const SMALLEST_CONTEXT = 8192
const BYTES_PER_TOKEN = 3
const ANSWER_TOKENS = 2048

const loadedModels = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.number() })) })

const chatReply = z.object({
  message: z.object({
    content: z.string().default(''),
    tool_calls: z
      .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) }))
      .nullish(),
  }),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
})
type OllamaReply = z.output<typeof chatReply>

interface Server {
  name: string
  id: string
  baseURL: string
  fetch: typeof globalThis.fetch
}

function messagesOf(message: ChatRequest['prompt'][number]): object[] {
  if (message.role === 'system') return [{ role: 'system', content: message.content }]
  if (message.role === 'tool')
    return message.content
      .filter((part) => part.type === 'tool-result')
      .map(({ toolName, output }) => ({
        role: 'tool',
        tool_name: toolName,
        content: output.type === 'text' ? output.value : JSON.stringify(output),
      }))
  const parts = [...message.content]
  const calls = parts
    .filter((part) => part.type === 'tool-call')
    .map(({ toolName, input }) => ({ function: { name: toolName, arguments: input } }))
  const content = parts.map((part) => (part.type === 'text' ? part.text : '')).join('')
  return [{ role: message.role, content, ...(calls.length > 0 && { tool_calls: calls }) }]
}

const bodyOf = (id: string, { prompt, tools, responseFormat }: ChatRequest) => ({
  model: id,
  messages: prompt.flatMap(messagesOf),
  tools: tools
    ?.filter((tool) => tool.type === 'function')
    .map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema },
    })),
  format: responseFormat?.type === 'json' ? responseFormat.schema : undefined,
  stream: false,
  truncate: false,
  shift: false,
})

function replyOf(reply: OllamaReply, turn: number): ChatReply {
  const calls = (reply.message.tool_calls ?? []).map(({ function: called }, index) => ({
    type: 'tool-call' as const,
    toolCallId: `call_${turn}_${index}`,
    toolName: called.name,
    input: JSON.stringify(called.arguments ?? {}),
  }))
  return {
    content: [{ type: 'text', text: reply.message.content }, ...calls],
    finishReason: {
      unified: calls.length > 0 ? 'tool-calls' : 'stop',
      raw: reply.done === false ? 'unfinished' : reply.done_reason,
    },
    usage: {
      inputTokens: {
        total: reply.prompt_eval_count,
        noCache: undefined,
        cacheRead: undefined,
        cacheWrite: undefined,
      },
      outputTokens: { total: reply.eval_count, text: undefined, reasoning: undefined },
    },
    warnings: [],
  }
}

/** The size that the model is loaded with now, if that is enough. */
async function contextFor(
  { id, baseURL, fetch }: Server,
  tokens: number,
  signal?: AbortSignal,
): Promise<number> {
  const listed = loadedModels.safeParse(parseFields(await (await fetch(`${baseURL}/ps`, { signal })).text()))
  const loaded = listed.data?.models.find(({ name }) => name === id || name === `${id}:latest`)
  if (loaded && loaded.context_length >= tokens) return loaded.context_length
  return Math.max(SMALLEST_CONTEXT, 2 ** Math.ceil(Math.log2(tokens)))
}

/** `undefined` if the request is too long for the context. */
async function chat(
  { baseURL, fetch }: Server,
  body: object,
  signal?: AbortSignal,
): Promise<OllamaReply | undefined> {
  const url = `${baseURL}/chat`
  const headers = { 'content-type': 'application/json' }
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body), signal })
  const responseBody = await response.text()
  const data = parseFields(responseBody)
  const reply = chatReply.safeParse(data)
  if (response.ok && reply.success) return reply.data
  const said = text(data.error)
  if (said && /exceeds the (?:available )?context/.test(said)) return undefined
  throw new APICallError({
    message: said ?? "Not Ollama's form of answer",
    url,
    requestBodyValues: {},
    statusCode: response.status,
    responseHeaders: Object.fromEntries(response.headers),
    responseBody,
    data: said,
  })
}

/** Tokens can only be guessed here, so a request or an answer that outgrows the context gets one twice the size. */
async function generate(server: Server, request: ChatRequest): Promise<ChatReply> {
  const { abortSignal, temperature, maxOutputTokens } = request
  const body = bodyOf(server.id, request)
  const bytes = Buffer.byteLength(JSON.stringify(body))
  const needed = Math.ceil(bytes / BYTES_PER_TOKEN) + ANSWER_TOKENS
  for (let size = await contextFor(server, needed, abortSignal); ; size *= 2) {
    const options = { num_ctx: size, num_predict: maxOutputTokens, temperature }
    const reply = await chat(server, { ...body, options }, abortSignal)
    const used = (reply?.prompt_eval_count ?? 0) + (reply?.eval_count ?? 0)
    const filledIt = reply?.done_reason === 'length' && used >= size && size < bytes + (maxOutputTokens ?? 0)
    if (reply && !filledIt) return replyOf(reply, request.prompt.length)
    // No token is shorter than a byte, so the limit was the model's own.
    if (!reply && size >= bytes) throw new Refusal('error.modelContextFull', { model: server.name })
  }
}

export const ollamaModel = (server: Server): ChatModel => ({
  specificationVersion: 'v4',
  provider: 'ollama',
  modelId: server.id,
  supportedUrls: {},
  doGenerate: (request) => generate(server, request),
  doStream: () => Promise.reject(new Error('Answers are never streamed')),
})
