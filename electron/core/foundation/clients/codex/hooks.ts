import { text } from '#core/foundation/transcripts/json.ts'
import { USUAL_HOOKS, type Hooks } from '../common/hooks.ts'

const MENTION = /(?<=^|\s)\$([a-z][\w-]{0,127})/g
const MAX_MENTIONS = 20

export const hooks: Hooks = {
  ...USUAL_HOOKS,
  tools: { shell: ['Bash'], patch: ['apply_patch'] },
  skillFolders: ['.agents', '.codex'],
  uses: {
    turnField: 'turn_id',
    typedNames(payload) {
      if (payload.hook_event_name !== 'UserPromptSubmit') return []
      const mentions = (text(payload.prompt) ?? '').matchAll(MENTION).take(MAX_MENTIONS)
      return mentions.map(([, name = '']) => name).toArray()
    },
    ownFolder: /^.+(?=[/\\]sessions[/\\])/,
  },
}
