import { randomUUID } from 'node:crypto'
import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'
import { cardContent } from '#shared/commands/zones.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { describe } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import { conversationOfCall, followVectors, nameBehindAlias, type Core } from '#core/index.ts'
import { version } from '../../package.json' with { type: 'json' }
import { loadedText, matchesText } from './replies.ts'
import { serveRunnables, type Asker } from './runnables.ts'

const id = z.string().describe("The skill's id, as listed or as search_skills gave it")
const card = cardContent.shape

async function reply(work: () => Promise<string>) {
  try {
    return { content: [{ type: 'text' as const, text: await work() }] }
  } catch (error) {
    return { content: [{ type: 'text' as const, text: describe(toFailure(error).said) }], isError: true }
  }
}

function assertDone({ status, plan }: ChangeResult): void {
  if (status === 'needs-consent') throw new Refusal('error.needsPerson', { consent: plan.consents[0] ?? '' })
}

/** An agent's list may show a skill under its alias, which the agent then takes for the id. */
const knowingAliases =
  ({ call }: Core): Core['call'] =>
  (command, input, ...rest) =>
    call(command, input, ...rest).catch((error: unknown) => {
      const { code, params } = toFailure(error).said
      const unknown = code === 'error.noSuchSkill' && params?.skill
      const name = typeof unknown === 'string' && nameBehindAlias(unknown)
      if (!name) throw error
      return call(command, Object.assign({}, input, { id: name }), ...rest)
    })

/** Six tools and the runnable skills. None of them approves anything. */
async function createServer(core: Core, asker: Asker): Promise<McpServer> {
  const call = knowingAliases(core)
  const server = new McpServer(
    { name: 'skills-manager', version },
    { debouncedNotificationMethods: ['notifications/tools/list_changed'] },
  )
  const reads = { readOnlyHint: true, openWorldHint: false }
  // A client that names no conversation starts a server for each, or for several.
  const served = `mcp-${randomUUID()}`
  const adds = { destructiveHint: false, openWorldHint: false }

  server.registerTool(
    'search_skills',
    {
      description:
        "Search the user's whole skill library and its experience cards for a task, in English or Chinese. A weak match may still be right; if none fits, try other wording.",
      inputSchema: z.object({
        query: z.string().describe('The task, or its key terms'),
        limit: z.int().min(1).max(20).default(5),
      }),
      annotations: reads,
    },
    ({ query, limit }) =>
      reply(async () => matchesText(await call('agents.search', { ...asker, text: query, limit }))),
  )

  server.registerTool(
    'load_skill',
    {
      description:
        'Load a skill with its experience cards, in order to follow it. This counts as using the skill.',
      inputSchema: z.object({
        id,
        file: z.string().optional().describe("Read this one of the skill's other files instead"),
      }),
      annotations: reads,
    },
    (input, { mcpReq }) =>
      reply(async () => loadedText(await call('agents.load', { ...asker, ...input, meta: mcpReq._meta }))),
  )

  server.registerTool(
    'record_outcome',
    {
      description: 'After using a skill, say whether it helped. This informs its rank.',
      inputSchema: z.object({ id, outcome: z.enum(['good', 'bad']) }),
      annotations: adds,
    },
    (input) =>
      reply(async () => `Recorded for ${(await call('agents.outcome', { ...asker, ...input })).id}.`),
  )

  server.registerTool(
    'add_note',
    {
      description:
        'Note in one line a pitfall that you met while using a skill, even a known one: repeats are counted. Leave out secrets.',
      inputSchema: z.object({
        id,
        text: z.string().describe('What went wrong, and if you know, why and what works'),
      }),
      annotations: adds,
    },
    (input, { mcpReq }) =>
      reply(async () => {
        const conversation = conversationOfCall(process.env, mcpReq._meta) ?? served
        const result = await call('notes.add', { ...input, conversation, project: asker.cwd })
        assertDone(result)
        return ['Noted.', ...result.plan.notices.map((notice) => describe(notice))].join(' ')
      }),
  )

  server.registerTool(
    'add_card',
    {
      description:
        'Keep a lesson from this task as an experience card beside a skill, for whoever uses it next. A title and a solution are enough. Leave out secrets.',
      inputSchema: z.object({
        id,
        title: card.title.describe('The lesson in one line'),
        scenario: card.scenario.describe('What was being done'),
        problem: card.problem.describe('What went wrong'),
        root_cause: card.rootCause.describe('Why it went wrong'),
        solution: card.solution.describe('What works'),
        anti_pattern: card.antiPattern.describe('What to avoid'),
        source: card.source.describe('Where and when this was learned'),
      }),
      annotations: adds,
    },
    ({ id: skill, root_cause: rootCause, anti_pattern: antiPattern, ...rest }) =>
      reply(async () => {
        const result = await call('cards.add', { id: skill, card: { ...rest, rootCause, antiPattern } })
        assertDone(result)
        const hidden = result.plan.notices.find(({ code }) => code === 'lessons.secretHidden')
        return `Added ${result.plan.changes[0]?.path}.${hidden ? ` ${describe(hidden)}` : ''}`
      }),
  )

  server.registerTool(
    'propose_change',
    {
      description:
        "Propose a change to a skill's SKILL.md. It changes nothing until a person approves it. Give old_text and new_text to replace one passage, or text for the whole file.",
      inputSchema: z.object({
        id,
        reason: z.string().describe('Why, for the person who reviews it'),
        old_text: z.string().optional().describe('A passage that occurs exactly once'),
        new_text: z.string().optional(),
        text: z.string().optional(),
      }),
      annotations: adds,
    },
    ({ old_text: from, new_text: to, ...input }) =>
      reply(async () => {
        const replace = from === undefined || to === undefined ? undefined : { from, to }
        const { status } = await call('proposals.add', { ...input, replace })
        return status === 'applied'
          ? 'The proposal waits in Review. SKILL.md stays as it is until a person approves it.'
          : 'Nothing new: SKILL.md already says this, or the same proposal already waits in Review.'
      }),
  )
  await serveRunnables(server, core, asker)
  return server
}

/** Serves until the client closes its end. */
export async function serveMcp(core: Core, named: string | undefined): Promise<void> {
  const cwd = process.cwd()
  // This refuses an unknown tool before any client connects.
  const { tool } = await core.call('agents.runnables', { tool: named, cwd })
  serveStdio(() => createServer(core, { tool, cwd }))
  process.stdin.once('end', followVectors(core))
}
