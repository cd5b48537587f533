import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { fields } from '#core/foundation/transcripts/json.ts'
import { CLIENTS } from './registry.ts'

const CONVERSATION_VARIABLES = CLIENTS.flatMap(({ shellVariables }) => shellVariables?.conversation ?? [])
/** What agents set in their shells without saying which conversation it is. The first three are not our clients'. */
const AGENT_VARIABLES = [
  'AI_AGENT',
  'AGENT',
  'CLINE_ACTIVE',
  ...CLIENTS.flatMap(({ shellVariables }) => shellVariables?.other ?? []),
]

const conversationIn = (env: Environment): string | undefined =>
  CONVERSATION_VARIABLES.map((name) => env[name]).find(Boolean)

export const isAgentShell = (env: Environment): boolean =>
  [...CONVERSATION_VARIABLES, ...AGENT_VARIABLES].some((name) => env[name])

/** For what only a person may grant. */
export function assertPerson({ env, via }: Context): void {
  if (via === 'mcp' || (via === 'cli' && isAgentShell(env))) throw new Refusal('error.personOnly')
}

/** What the calling client says of an MCP call. Its key names tell which client it is. */
export function describeMcpCall(meta: unknown) {
  const readings = CLIENTS.map(({ mcpCall }) => mcpCall?.(fields(meta)))
  const first = (key: 'conversation' | 'turn' | 'id') => readings.find((each) => each?.[key])?.[key]
  return { conversation: first('conversation'), turn: first('turn'), id: first('id') }
}

/** The conversation of an MCP call, by the same id as in that agent's shell, if the client gives it. */
export const conversationOfCall = (env: Environment, meta: unknown): string | undefined =>
  describeMcpCall(meta).conversation ?? conversationIn(env)

/** Who is writing a note. The app's environment says only what started the app, not who types in it. */
export function callerOf(
  { env, via, author }: Context,
  given: Pick<ParsedInput<'notes.add'>, 'conversation' | 'agent' | 'noTerminal'>,
): { typed: boolean; conversation: string | null; author: string } {
  const inShell = via === 'cli'
  const inherited = inShell ? conversationIn(env) : undefined
  const isKnownAgent = inShell && isAgentShell(env)
  // The environment wins over what an agent says, so that it cannot pass one conversation off as several.
  const conversation = (isKnownAgent ? inherited : given.conversation) ?? null
  if (isKnownAgent || (inShell && given.agent)) return { typed: false, conversation, author: 'agent (shell)' }
  // A person's launcher or `ssh` has no terminal either, so the note counts, and Review shows how it came.
  const typed = via !== 'mcp' && conversation === null
  return { typed, conversation, author: given.noTerminal ? `${author} (no terminal)` : author }
}
