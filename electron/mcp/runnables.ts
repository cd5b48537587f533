import {
  fromJsonSchema,
  type jsonSchemaValidator,
  type McpServer,
  type RegisteredTool,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { z } from 'zod'
import type { CommandResult } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import type { Values } from '#shared/model/runnable.ts'
import { argumentNameOf, inputSchemaOf, offerOf, toolNameOf, type Core } from '#core/index.ts'
import { Calls, structured } from './calls.ts'
import { resultSchemaOf } from './result-schema.ts'

type Offered = CommandResult<'agents.runnables'>['runnables'][number]

export interface Asker {
  tool: string | undefined
  cwd: string
}

const POLL_MS = 1000
const LONGEST_DESCRIPTION = 1000
/** Each tool takes room in every conversation, and some models' APIs refuse more than 128 from all servers together. */
const MOST_TOOLS = 30

/** The core checks arguments and outputs, so that a wrong one is answered and logged as it is anywhere else. */
const unchecked: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
}

function definitionOf({ id, manifest }: Offered) {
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
    takes: inputSchemaOf({ ...manifest, inputs }),
    gives: resultSchemaOf(manifest),
    annotations: { readOnlyHint: !writes },
  }
}

function inputOf({ manifest }: Offered, given: Values): Values {
  const names = new Map(manifest.inputs.map(({ name }) => [argumentNameOf(name), name]))
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [names.get(name) ?? name, value]))
}

/** Any update is announced, even one that changes nothing. */
function enable(tool: RegisteredTool, enabled: boolean): void {
  if (tool.enabled !== enabled) tool.update({ enabled })
}

/** Keeps typed tools for the best runnable skills that this agent may have, and one that routes a text among them. */
export async function serveRunnables(server: McpServer, core: Core, asker: Asker): Promise<void> {
  const calls = new Calls(server, core, asker.cwd)
  const available = async () => (await core.call('agents.runnables', asker)).runnables

  const router = server.registerTool(
    'route_request',
    {
      description:
        "Give it the user's request in their own words. If that plainly asks for one of their runnable skills, it runs. Otherwise you get the tools that may fit.",
      inputSchema: z.object({ text: z.string().max(1_000_000) }),
    },
    async ({ text }, call) => {
      const { decision, candidates } = await core.call('agents.route', { ...asker, text })
      const [first] = candidates
      if (decision === 'run' && first) return calls.run(first, call)
      return structured({ decision, candidates: candidates.map(offerOf) })
    },
  )

  const runTool = async (name: string, given: Values, call: ServerContext) => {
    // The list may be a second old, and knows nothing of the tool's own settings changing.
    const runnable = (await available()).find(({ id }) => toolNameOf(id) === name)
    if (!runnable) throw new Refusal('route.notOffered', { tool: name })
    return calls.run({ id: runnable.id, input: inputOf(runnable, given) }, call)
  }

  const unlisted = server.registerTool(
    'call_unlisted',
    {
      description:
        'The user has more runnable skills than there is room for. This calls a run_… tool that you were offered and that is not in your list. route_request finds them.',
      inputSchema: z.object({ tool: z.string(), arguments: z.record(z.string(), z.unknown()).default({}) }),
    },
    (given, call) => runTool(given.tool, given.arguments, call),
  )

  const register = (id: string, { takes, gives, ...rest }: ReturnType<typeof definitionOf>): RegisteredTool =>
    server.registerTool(
      toolNameOf(id),
      {
        ...rest,
        inputSchema: fromJsonSchema<Values>(takes, unchecked),
        outputSchema: fromJsonSchema<Values>(gives, unchecked),
      },
      (given, call) => runTool(toolNameOf(id), given, call),
    )

  const listed = new Map<string, { text: string; tool: RegisteredTool }>()
  let seen: string | undefined
  const refresh = async (): Promise<void> => {
    const version = core.version()
    if (version === seen) return
    const all = await available()
    const wanted = new Map(all.slice(0, MOST_TOOLS).map((runnable) => [runnable.id, definitionOf(runnable)]))
    for (const [id, entry] of listed) {
      if (JSON.stringify(wanted.get(id)) === entry.text) continue
      entry.tool.remove()
      listed.delete(id)
    }
    for (const [id, definition] of wanted)
      if (!listed.has(id))
        listed.set(id, { text: JSON.stringify(definition), tool: register(id, definition) })
    enable(router, all.length > 0)
    enable(unlisted, all.length > MOST_TOOLS)
    seen = version
  }
  await refresh()
  setInterval(() => {
    refresh().catch((error: unknown) =>
      process.stderr.write(`The runnable skills could not be read again: ${String(error)}\n`),
    )
  }, POLL_MS).unref()
}
