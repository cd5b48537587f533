import { USUAL_HOOKS, type Hooks } from '../common/hooks.ts'

export const hooks: Hooks = {
  moments: { SessionStart: 'start', BeforeAgent: 'prompt', BeforeTool: 'beforeTool', AfterAgent: 'stop' },
  tools: { edit: ['write_file', 'replace'], shell: ['run_shell_command'] },
  tell: USUAL_HOOKS.tell,
  deny: (reason) => ({ decision: 'deny', reason }),
}
