import { fields, text } from '#core/foundation/transcripts/json.ts'
import { skillName, USUAL_HOOKS, type Hooks } from '../common/hooks.ts'

export const hooks: Hooks = {
  moments: {
    SessionStart: 'start',
    BeforeAgent: 'prompt',
    BeforeTool: 'beforeTool',
    AfterTool: 'use',
    AfterAgent: 'stop',
  },
  tools: { edit: ['write_file', 'replace'], shell: ['run_shell_command'] },
  tell: USUAL_HOOKS.tell,
  deny: (reason) => ({ decision: 'deny', reason }),
  skillFolders: ['.agents', '.gemini'],
  loads(payload) {
    const [tool, input] = [text(payload.tool_name) ?? '', fields(payload.tool_input)]
    const response = fields(payload.tool_response)
    if (payload.hook_event_name !== 'AfterTool' || tool !== 'activate_skill' || response.error) return []
    const name = skillName(input.name)
    const path = /loaded from `([^`\n]+)`/.exec(text(response.returnDisplay) ?? '')?.[1]
    return name ? [{ kind: 'model', status: 'ok', name, path }] : []
  },
}
