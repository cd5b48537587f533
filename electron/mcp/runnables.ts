import {
  fromJsonSchema,
  type jsonSchemaValidator,
  type McpServer,
  type RegisteredTool,
} from '@modelcontextprotocol/server'
import { z } from 'zod'
import { Audience } from '#core/agents/audience.ts'
import type { Context } from '#core/context.ts'
import { inputSchemaOf } from '#core/runnable/inputs.ts'
import { argumentNameOf, offerOf, runnablesFor, toolNameOf } from '#core/runnable/offers.ts'
import { routeText } from '#core/runnable/route.ts'
import { storedRunnables, type StoredRunnable } from '#core/runnable/stored.ts'
import { Refusal } from '#shared/errors.ts'
import type { Values } from '#shared/model/runnable.ts'
import { Calls, resultSchema, structured } from './calls.ts'

export interface Asker {
  tool: string | undefined
  cwd: string
}

const POLL_MS = 1000
const LONGEST_DESCRIPTION = 1000

/** The core checks the arguments, so that a wrong one is `rejected` and logged as it is anywhere else. */
const unchecked: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
}

function definitionOf({ id, manifest }: StoredRunnable) {
  const { writes } = manifest.executor
  const inputs = manifest.inputs.map((input) => {
    const name = argumentNameOf(input.name)
    if (name === input.name) return input
    return { ...input, name, description: `${input.name} ${input.description ?? ''}`.trim() }
  })
  const does = manifest.description.slice(0, LONGEST_DESCRIPTION).toWellFormed()
  return {
    title: id,
    description:
      `Runs the user's skill ${id}${writes ? ', once they have confirmed it' : ''}. ${does}`.trim(),
    schema: inputSchemaOf({ inputs }),
    annotations: { readOnlyHint: !writes },
  }
}

function inputOf({ manifest }: StoredRunnable, given: Values): Values {
  const names = new Map(manifest.inputs.map(({ name }) => [argumentNameOf(name), name]))
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [names.get(name) ?? name, value]))
}

/** Keeps a typed tool for each runnable skill that this agent may have, and one that routes a text among them. */
export function serveRunnables(server: McpServer, context: Context, { tool, cwd }: Asker): void {
  const calls = new Calls(server, context)
  const available = (): StoredRunnable[] =>
    storedRunnables(context).length > 0 ? runnablesFor(new Audience(context, tool, cwd)) : []

  const router = server.registerTool(
    'route_request',
    {
      description:
        "Give it the user's request in their own words. If that plainly asks for one of their runnable skills, it runs. Otherwise you get the tools that may fit.",
      inputSchema: z.object({ text: z.string().max(1_000_000) }),
    },
    ({ text }, call) => {
      const { decision, candidates } = routeText(context, text, available())
      const [first] = candidates
      if (decision === 'run' && first) return calls.run(first, call)
      return structured({ decision, candidates: candidates.map(offerOf) })
    },
  )

  const register = (id: string, { schema, ...definition }: ReturnType<typeof definitionOf>): RegisteredTool =>
    server.registerTool(
      toolNameOf(id),
      { ...definition, inputSchema: fromJsonSchema<Values>(schema, unchecked), outputSchema: resultSchema },
      (given, call) => {
        // The list may be a second old, and knows nothing of the tool's own settings changing.
        const runnable = available().find((each) => each.id === id)
        if (!runnable) throw new Refusal('route.notOffered', { skill: id })
        return calls.run({ id, input: inputOf(runnable, given) }, call)
      },
    )

  const listed = new Map<string, { text: string; tool: RegisteredTool }>()
  let seen: string | undefined
  const refresh = (): void => {
    const version = context.db.version()
    if (version === seen) return
    const wanted = new Map(available().map((runnable) => [runnable.id, definitionOf(runnable)]))
    for (const [id, entry] of listed) {
      if (JSON.stringify(wanted.get(id)) === entry.text) continue
      entry.tool.remove()
      listed.delete(id)
    }
    for (const [id, definition] of wanted)
      if (!listed.has(id))
        listed.set(id, { text: JSON.stringify(definition), tool: register(id, definition) })
    if (router.enabled !== listed.size > 0) router.update({ enabled: listed.size > 0 })
    seen = version
  }
  refresh()
  setInterval(() => {
    try {
      refresh()
    } catch (error) {
      process.stderr.write(`The runnable skills could not be read again: ${String(error)}\n`)
    }
  }, POLL_MS).unref()
}
