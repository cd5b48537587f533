import { USUAL_HOOKS, type Hooks, skillName } from '../common/hooks.ts'
import { fields } from '#core/foundation/transcripts/json.ts'

export const hooks: Hooks = {
  ...USUAL_HOOKS,
  moments: { ...USUAL_HOOKS.moments, PostToolUseFailure: 'use', UserPromptExpansion: 'use' },
  tools: { edit: ['Edit', 'MultiEdit', 'Write'], shell: ['Bash', 'PowerShell'] },
  reloadSkills: (reply, hookEventName) => ({
    hookSpecificOutput: { hookEventName, ...fields(fields(reply).hookSpecificOutput), reloadSkills: true },
  }),
  asksServer: true,
  skillFolders: ['.claude'],
  uses: {
    turnField: 'prompt_id',
    typedNames: (payload) =>
      payload.hook_event_name === 'UserPromptExpansion' ? [skillName(payload.command_name) ?? []].flat() : [],
    ownFolder: /^.+(?=[/\\]projects[/\\])/,
  },
}
