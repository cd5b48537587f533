import { randomUUID } from 'node:crypto'
import {
  acceptedContent,
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type CallToolResult,
  type ClientCapabilities,
  type InputRequiredResult,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { z } from 'zod'
import type { CommandInput } from '#shared/commands/index.ts'
import { awaitsConfirmation, type RunResult, type Values } from '#shared/model/runnable.ts'
import { confirmingCommand, visibleJson, type Core } from '#core/index.ts'
import { resultSchema } from './result-schema.ts'

/** A client that answers empty forms by itself cannot tick a box that is required and has no default. */
const consent = z.object({ confirm: z.boolean().meta({ title: 'Run it' }) })

export function structured(content: Values, isError = false): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(content) }], structuredContent: content, isError }
}

const replyOf = (result: RunResult): CallToolResult =>
  structured(resultSchema.parse(result), result.status === 'failed' || result.status === 'rejected')

interface Request {
  id: string
  input: Values
}

function stillPending({ id, input }: Request, result: RunResult, cause: string): CallToolResult {
  const command = confirmingCommand(id, input, result.requestId)
  const message = `Nothing has run: this skill writes, and ${cause}. You cannot confirm it, so do not call it again. If the user wants it, they run this in a terminal of their own, in this folder, within a day: ${command}`
  return replyOf({ ...result, message })
}

/** Runs skills for one client. Only that client's answer to our own question confirms a write. */
export class Calls {
  readonly #server: McpServer
  readonly #core: Core
  readonly #cwd: string
  /** By a token that goes to the client, and never to its model. */
  readonly #asked = new Map<string, Request & { result: RunResult }>()

  constructor(server: McpServer, core: Core, cwd: string) {
    this.#server = server
    this.#core = core
    this.#cwd = cwd
  }

  #canAsk({ mcpReq }: ServerContext): boolean {
    const envelope: Record<string, unknown> = mcpReq.envelope ?? {}
    // oxlint-disable-next-line typescript/no-deprecated -- a 2025 client says it only when it connects
    const declared = envelope[CLIENT_CAPABILITIES_META_KEY] ?? this.#server.server.getClientCapabilities()
    const modes = (declared as ClientCapabilities | undefined)?.elicitation
    return modes !== undefined && (modes.form !== undefined || modes.url === undefined)
  }

  async run(request: Request, call: ServerContext): Promise<CallToolResult | InputRequiredResult> {
    const { mcpReq } = call
    const run = (input: CommandInput<'agents.run'>) =>
      this.#core.call('agents.run', { ...input, cwd: this.#cwd }, { signal: mcpReq.signal })
    const token = mcpReq.requestState<string>()
    const asked = token === undefined ? undefined : this.#asked.get(token)
    if (token !== undefined && asked?.id === request.id) {
      this.#asked.delete(token)
      if (acceptedContent(mcpReq.inputResponses, 'consent', consent)?.confirm !== true)
        return stillPending(asked, asked.result, 'the user did not confirm it')
      const { id, input, result } = asked
      return replyOf(await run({ id, input, confirmed: result.requestId }))
    }

    const { id, input } = request
    const result = await run({ id, input })
    if (!awaitsConfirmation(result)) return replyOf(result)
    if (!this.#canAsk(call)) return stillPending(request, result, 'this client cannot ask the user')
    const requestState = randomUUID()
    this.#asked.set(requestState, { id, input, result })
    const message = `The skill ${visibleJson(id)} writes. Run it with ${visibleJson(input)}?`
    return inputRequired({
      inputRequests: { consent: inputRequired.elicit({ message, requestedSchema: consent }) },
      requestState,
    })
  }
}
