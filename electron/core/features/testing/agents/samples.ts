import type { AgentOutput } from './output.ts'

const SKILL_FILE = '/work/skills/sample/SKILL.md'

/** In each, the agent loads the skill `sample` and says "done". */
export const SAMPLES: Record<AgentOutput['agent'], object[]> = {
  'claude-code': [
    {
      type: 'assistant',
      message: {
        id: 'm',
        content: [{ type: 'tool_use', id: 'c', name: 'Skill', input: { skill: 'sample' } }],
      },
    },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'c' }] } },
    { type: 'result', subtype: 'success', is_error: false, num_turns: 2, result: 'done', session_id: 's' },
  ],
  codex: [
    {
      type: 'item.completed',
      item: { id: 'c', type: 'command_execution', command: `bash -lc 'cat ${SKILL_FILE}'`, exit_code: 0 },
    },
    { type: 'item.completed', item: { id: 'm', type: 'agent_message', text: 'done' } },
    { type: 'turn.completed', usage: { input_tokens: 10, output_tokens: 1 } },
  ],
  cursor: [
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Reading. ' }] }, session_id: 's' },
    {
      type: 'tool_call',
      subtype: 'completed',
      call_id: 'c',
      tool_call: { readToolCall: { args: { path: SKILL_FILE }, result: { success: {} } } },
      session_id: 's',
    },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'done' }] }, session_id: 's' },
    { type: 'result', subtype: 'success', is_error: false, result: 'Reading. done', session_id: 's' },
  ],
  'gemini-cli': [
    { type: 'tool_use', tool_name: 'activate_skill', tool_id: 'c', parameters: { name: 'sample' } },
    { type: 'tool_result', tool_id: 'c', status: 'success' },
    { type: 'message', role: 'assistant', content: 'done' },
    { type: 'result', status: 'success', stats: {} },
  ],
  opencode: [
    {
      type: 'tool_use',
      sessionID: 's',
      part: { tool: 'skill', state: { status: 'completed', input: { name: 'sample' } } },
    },
    { type: 'text', sessionID: 's', part: { text: 'done' } },
    { type: 'step_finish', sessionID: 's', part: { reason: 'stop' } },
  ],
}

export const jsonLines = (records: object[]): string => records.map((each) => JSON.stringify(each)).join('\n')
