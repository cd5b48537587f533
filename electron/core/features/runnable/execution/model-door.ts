// Lets a handler run its prompt.md through the user's model. The key stays in this process.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { causeOf, Refusal } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import { describe, message, type Message } from '#shared/messages.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import { Job } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { withoutOwnSecrets } from '#core/foundation/secrets/call-log.ts'
import { promptIn } from '#core/kernel/manifests/entry.ts'
import { isValues } from '#core/kernel/manifests/inputs.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { budgetFor, chooseModel } from '#core/services/models/choose.ts'
import { maskOf } from '#core/services/models/masked.ts'

const MAX_INPUT_KB = 1000
const PLACEHOLDER = /\{\{ *([\p{L}\p{N}_-]+) *\}\}|\{([\p{L}\p{N}_-]+)\}/gu

export interface ModelDoor {
  url: string
  /** Why the model gave no answer to the handler's last request. */
  trouble: Message | undefined
  close: () => Promise<void>
}

/** One for a whole command, so that retries and samples share the cap. */
const budgets = new WeakMap<Job, Budget>()

/** A prompt with placeholders is a template for the input. Any other is the instructions for it. */
function requestOf(prompt: string, body: string): { system: string; prompt: string } {
  const values = parseJson(body)
  const unused = new Map(Object.entries(isValues(values) ? values : {}))
  const all = new Map(unused)
  const filled = prompt.replaceAll(PLACEHOLDER, (whole, double?: string, single = '') => {
    const name = double ?? (single as string)
    if (!all.has(name)) return whole
    unused.delete(name)
    const value = all.get(name)
    return typeof value === 'string' ? value : JSON.stringify(value)
  })
  if (unused.size === all.size && body.trim()) return { system: prompt, prompt: body }
  const rest = unused.size > 0 ? `\n\n${JSON.stringify(Object.fromEntries(unused))}` : ''
  return { system: 'Do as the message says.', prompt: filled + rest }
}

async function bodyOf(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MAX_INPUT_KB * 1000) chunks.push(chunk)
  if (size > MAX_INPUT_KB * 1000) throw new Refusal('run.promptTooLong', { limit: MAX_INPUT_KB })
  return decodeText(Buffer.concat(chunks))
}

/** Listens on loopback, at an address that only this start of the handler is told. */
export async function openModelDoor(outer: Context, folder: string, manifest: Manifest): Promise<ModelDoor> {
  const budget = budgets.get(outer.job) ?? budgetFor(outer)
  budgets.set(outer.job, budget)
  const closing = new AbortController()
  const ctx = { ...outer, job: new Job({ signal: closing.signal }) }
  maskOf(ctx).learn(folder)
  const { prompt } = promptIn(folder)
  const path = `/${randomUUID()}`

  async function answer(request: IncomingMessage): Promise<[status: number, text: string]> {
    try {
      const asked = requestOf(prompt, await bodyOf(request))
      const model = chooseModel(ctx, budget)
      if (!model) throw new Refusal('run.noModel')
      const { text } = await model.act({
        ...asked,
        tools: {},
        maxTurns: 1,
        maxSeconds: manifest.executor.timeout_s,
      })
      door.trouble = undefined
      return [200, text]
    } catch (error) {
      const said = error instanceof Refusal ? error.said : message('run.threw', { cause: causeOf(error) })
      // A logged-in agent's error may quote anything.
      const { cause } = said.params
      const hidden = typeof cause === 'string' && { cause: withoutOwnSecrets(ctx, manifest, cause) }
      door.trouble = { ...said, params: { ...said.params, ...hidden } }
      return [502, describe(door.trouble)]
    }
  }

  // One at a time: requests made at once would all pass the cap before any was paid for.
  let queue = Promise.resolve()
  const server = createServer((request, response) => {
    if (request.url !== path || request.method !== 'POST') return void response.writeHead(404).end()
    queue = queue.then(async () => {
      const [status, text] = await answer(request)
      return void response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(text)
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const door: ModelDoor = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    trouble: undefined,
    close() {
      closing.abort()
      server.close().closeAllConnections()
      return queue
    },
  }
  return door
}
