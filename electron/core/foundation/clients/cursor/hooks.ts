import { list, text } from '#core/foundation/transcripts/json.ts'
import type { Hooks } from '../common/hooks.ts'

export const hooks: Hooks = {
  moments: {
    sessionStart: 'start',
    beforeSubmitPrompt: 'prompt',
    preToolUse: 'beforeTool',
    afterFileEdit: 'use',
    stop: 'stop',
  },
  tools: { edit: ['Write', 'StrReplace', 'Delete'], shell: ['Shell'] },
  reword: (payload) =>
    payload.hook_event_name === 'afterFileEdit'
      ? { ...payload, tool_name: 'Write', tool_input: { file_path: payload.file_path } }
      : payload,
  // It also runs Claude Code's hooks.
  isSender: (payload) => 'cursor_version' in payload || 'workspace_roots' in payload,
  // On Windows it sends the path of a URL, such as `/c:/Users/me`.
  workingFolder: (payload) =>
    text(list(payload.workspace_roots)[0])?.replace(/^\/([a-z]:)(?=\/|$)/i, (_, drive: string) =>
      drive.toUpperCase(),
    ),
  tell: (context, _event, moment) => ({
    ...(moment === 'prompt' && { continue: true }),
    additional_context: context,
  }),
  deny: (reason) => ({ permission: 'deny', user_message: reason, agent_message: reason }),
}
