import { fields, list, text, type Fields } from '#core/foundation/transcripts/json.ts'
import { absolutePath } from '#core/foundation/transcripts/skill-files.ts'
import { attemptsInPatch, attemptsInScript, writesOf, type Attempt } from '#core/features/agents/attempts.ts'

/** The moments that we act on, by each client's names for them. */
export const MOMENTS: Record<string, 'start' | 'prompt' | 'beforeTool' | 'use' | 'stop' | undefined> = {
  SessionStart: 'start',
  sessionStart: 'start',
  UserPromptSubmit: 'prompt',
  BeforeAgent: 'prompt',
  beforeSubmitPrompt: 'prompt',
  PreToolUse: 'beforeTool',
  BeforeTool: 'beforeTool',
  preToolUse: 'beforeTool',
  PostToolUse: 'use',
  PostToolUseFailure: 'use',
  UserPromptExpansion: 'use',
  Stop: 'stop',
  AfterAgent: 'stop',
  stop: 'stop',
}

export const isFromCursor = (payload: Fields): boolean =>
  'cursor_version' in payload || 'workspace_roots' in payload

export const folderOf = (payload: Fields): string | undefined =>
  text(payload.cwd) || text(list(payload.workspace_roots)[0])

const EDITING_TOOL = /^(?:Edit|MultiEdit|Write|StrReplace|Delete|write_file|replace)$/
const SHELL_TOOL = /^(?:Bash|PowerShell|Shell|run_shell_command)$/

/** What a tool call is about to write, remove or approve. */
export function attemptsOf(payload: Fields, home: string): Attempt[] {
  const input = fields(payload.tool_input)
  const tool = text(payload.tool_name) ?? ''
  const workingFolder =
    text(input.workdir) || text(input.working_directory) || text(input.dir_path) || text(input.cwd) || '.'
  const place = { home, cwd: absolutePath(workingFolder, { home, cwd: folderOf(payload) }) }
  if (EDITING_TOOL.test(tool))
    return writesOf([text(input.file_path) ?? text(input.path) ?? []].flat(), place)
  if (tool === 'apply_patch') return attemptsInPatch(text(input.command) ?? '', place)
  return SHELL_TOOL.test(tool) ? attemptsInScript(text(input.command) ?? '', place) : []
}

export function contextReply(tool: string, event: string, context: string): object {
  if (tool === 'cursor')
    return { ...(MOMENTS[event] === 'prompt' && { continue: true }), additional_context: context }
  return { hookSpecificOutput: { hookEventName: event, additionalContext: context } }
}

export function denialReply(tool: string, reason: string): object {
  if (tool === 'cursor') return { permission: 'deny', user_message: reason, agent_message: reason }
  if (tool === 'gemini-cli') return { decision: 'deny', reason }
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: reason,
    },
  }
}
