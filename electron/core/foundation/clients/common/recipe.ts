import { existsSync } from 'node:fs'
import { causeOf, Refusal } from '#shared/errors.ts'
import type { MessageCode } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { readText } from '#core/foundation/disk/text.ts'
import { isOffline, isOnThisMachine } from '#core/foundation/network/http.ts'
import { findProgram } from '#core/foundation/processes/find-program.ts'
import { fields, type Fields } from '#core/foundation/transcripts/json.ts'
import type { AgentOutput } from './headless-reading.ts'

/** What an agent's commands may read besides their work folder. */
export interface ReadLimits {
  /** What programs need to start. Nothing else may be read. */
  open: string[]
  /** For a sandbox that allows whatever it is not told to deny: the top of the disk, with `open` as the exceptions. */
  closed: string[]
  /** For a sandbox that opens a folder by itself, and takes no exceptions: the parts of it to deny. */
  closedIn: (folder: string) => string[]
}

/** What a test may give an agent, by Claude Code's names. Scheduling and messages to other sessions are not among them. */
export const USUAL_TOOLS = ['Skill', 'Read', 'Write', 'Edit', 'NotebookEdit', 'Glob', 'Grep', 'Bash', 'Task']
export const WEB_TOOLS = ['WebFetch', 'WebSearch']

export const webToolsAmong = (tools: string[] = []): string[] =>
  tools.filter((tool) => WEB_TOOLS.includes(tool))

interface Setup {
  /** Where the agent works. */
  work: string
  /** Its temporary folder. */
  temp: string
  /** An empty folder that stands in for the agent's own, and is removed with the run. */
  config: string
  model: string | undefined
  /** In place of the usual ones. */
  tools?: string[]
  maxTurns: number
  maxCostUsd: number
  limits: ReadLimits
}

export interface Start {
  args: string[]
  env: Record<string, string | undefined>
  /** Whether the agent needs this variable of the user's to reach its model. It gets no other secret one. */
  isLogin: (name: string) => boolean
  /** What the agent has used so far, where its output does not say. */
  usage?: () => Pick<AgentOutput, 'model' | 'cost' | 'skillsUsed'> | undefined
}

/** How one agent is started on its own. The prompt goes to standard input, so it is never read as an option. */
export interface Recipe {
  command: string
  /** The address of its model, if the user's settings name one in place of the vendor's. */
  server?: (ctx: Context) => string | undefined
  /** The variable that moves its own folder. */
  folderVariable: string
  /** For an agent that may run no script of a skill without a sandbox, which a machine may lack. */
  sandbox?: { isAvailable: (env: Environment) => boolean; ready: MessageCode; missing: MessageCode }
  /** It can be held to a list of tools. */
  takesTools?: true
  start: (ctx: Context, setup: Setup) => Start
  /** Given for an agent with no turn cap of its own: we count its tool calls. */
  callId?: (record: Fields) => string | undefined
  /** Calling a skill by name leaves no trace in the output, so without `usage` the prompt must tell. */
  typedSkills: (prompt: string) => string[]
}

/** Offline, an agent starts only if its model is on this machine. One that is not installed is reported as that. */
export function assertMayStart(ctx: Context, { command, server }: Pick<Recipe, 'command' | 'server'>): void {
  if (isOffline(ctx.env) && findProgram(command, ctx.env) && !isOnThisMachine(server?.(ctx) ?? ''))
    throw new Refusal('error.programOffline', { command })
}

/** Only these keys of one of the user's settings files. */
export function settingsAt(path: string, parse: (text: string) => unknown, keys: string[]): Fields {
  if (!existsSync(path)) return {}
  try {
    const settings = Object.entries(fields(parse(readText(path))))
    return Object.fromEntries(settings.filter(([key]) => keys.includes(key)))
  } catch (error) {
    // A parser's further lines quote the file, which may hold a key.
    throw new Refusal('headless.badSettings', { path, cause: causeOf(error).split('\n', 1).join('') })
  }
}

export const modelOption = (model: string | undefined): string[] => (model ? [`--model=${model}`] : [])

export const slashCommand = (prompt: string): string[] => /^\s*\/(\S+)/.exec(prompt)?.slice(1) ?? []
