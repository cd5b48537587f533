import type { Context } from '../context.ts'
import type { Environment } from '../paths.ts'
import { fields, parseFields, text } from '../usage/clients/json.ts'

/** Codex gives a subagent a thread of its own, within the same session. */
const CONVERSATION_VARIABLES = [
  'CLAUDE_CODE_SESSION_ID',
  'CODEX_SESSION_ID',
  'CODEX_THREAD_ID',
  'CURSOR_CONVERSATION_ID',
]
/** What agents set in their shells without saying which conversation it is. */
const AGENT_VARIABLES = [
  'AI_AGENT',
  'AGENT',
  'CLAUDECODE',
  'CODEX_CI',
  'CURSOR_AGENT',
  'GEMINI_CLI',
  'OPENCODE',
]

const conversationIn = (env: Environment): string | undefined =>
  CONVERSATION_VARIABLES.map((name) => env[name]).find(Boolean)

/** The conversation of an MCP call, by the same id as in that agent's shell, if the client gives it. */
export function conversationOfCall(env: Environment, meta: unknown): string | undefined {
  const given = fields(meta)
  const codex = given['x-codex-turn-metadata']
  const turn = typeof codex === 'string' ? parseFields(codex) : fields(codex)
  return text(given.sessionId) ?? text(turn.session_id) ?? text(given.threadId) ?? conversationIn(env)
}

/** Who is noting. The app's environment says only what started the app, not who types in it. */
export function callerOf(
  { env, via, author }: Context,
  said: { conversation?: string | undefined; agent?: boolean | undefined },
): { typed: boolean; conversation: string | null; author: string } {
  const inShell = via === 'cli'
  const inherited = inShell ? conversationIn(env) : undefined
  const fromAgent = inShell && Boolean(said.agent || inherited || AGENT_VARIABLES.some((name) => env[name]))
  // An agent cannot make one conversation into several by naming them.
  const conversation = inherited ?? said.conversation ?? null
  const typed = via !== 'mcp' && !fromAgent && conversation === null
  return { typed, conversation, author: fromAgent ? 'agent (shell)' : author }
}
