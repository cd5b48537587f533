import type { UsageEvent } from '#core/foundation/transcripts/event.ts'
import { type Fields, text } from '#core/foundation/transcripts/json.ts'
import type { Place } from './client.ts'

/** The moments of a conversation that we act on. */
export type HookMoment = 'start' | 'prompt' | 'beforeTool' | 'use' | 'stop'

/** What a client tells its hooks, and how they answer. */
export interface Hooks {
  /** By its own names for the events. */
  moments: Record<string, HookMoment | undefined>
  /** Its names for the tools that write a file, run a script and apply a patch. */
  tools: Partial<Record<'edit' | 'shell' | 'patch', string[]>>
  /** Puts a payload into the usual words, before anything else reads it. An empty one is ignored. */
  reword?: (payload: Fields, place: Place) => Fields
  /** For a client that also runs other clients' hooks: whether it sent this payload. */
  isSender?: (payload: Fields) => boolean
  /** The folder that it works in, where the payload has no `cwd`. */
  workingFolder?: (payload: Fields) => string | undefined
  /** It starts hooks and MCP servers from one process, and its prompts show no use, so its server may answer them. */
  asksServer?: true
  /** The reply that adds text to the model's context. */
  tell: (context: string, event: string, moment: HookMoment) => object
  /** Adds to the reply at the start of a conversation that the client is to read its skill folders again. */
  reloadSkills?: (reply: object | undefined, event: string) => object
  /** The reply that stops a tool call. */
  deny: (reason: string) => object
  /** Where it finds a skill by name: in `skills` below these folders of the home or a project. */
  skillFolders?: string[]
  /** For a client without `uses`: the skills that a tool call has loaded. */
  loads?: (payload: Fields, home: string) => Pick<UsageEvent, 'kind' | 'status' | 'name' | 'path'>[]
  /** For a client whose payloads name the turn, and report tool calls as `tool-calls.ts` reads them. */
  uses?: {
    turnField: string
    /** The names that a person typed, which may be skills. */
    typedNames: (payload: Fields) => string[]
    /** Finds its own folder, which may have been moved, in the path of a transcript. */
    ownFolder: RegExp
  }
}

/** Most clients have copied these names and replies from Claude Code. */
export const USUAL_HOOKS = {
  moments: {
    SessionStart: 'start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'beforeTool',
    PostToolUse: 'use',
    Stop: 'stop',
  },
  tell: (additionalContext, hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext } }),
  deny: (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
  }),
} satisfies Partial<Hooks>

const SKILL_NAME = /^\/?([^\r\n]{1,128})$/

export const skillName = (given: unknown): string | undefined =>
  SKILL_NAME.exec(text(given)?.trim() ?? '')?.[1]
