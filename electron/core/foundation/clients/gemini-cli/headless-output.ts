import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import {
  DONE,
  failed,
  pricedCost,
  secondsOf,
  skillsReadAt,
  sum,
  toolName,
  UNFINISHED,
  type OutputFormat,
} from '../common/headless-reading.ts'

function endingOf(result: Fields | undefined) {
  if (!result) return UNFINISHED
  return result.status === 'success'
    ? DONE
    : failed(text(fields(result.error).message) ?? String(result.status))
}

export const output: OutputFormat = {
  recognises: (record) =>
    (record.type === 'init' && 'session_id' in record) || (record.type === 'result' && 'stats' in record),

  read(records) {
    const result = records.findLast(({ type }) => type === 'result')
    const stats = fields(result?.stats)
    const model = text(records.find(({ type }) => type === 'init')?.model) ?? null
    const calls = records.filter(({ type }) => type === 'tool_use')
    const succeeded = new Set(
      records.filter(({ status }) => status === 'success').map((each) => each.tool_id),
    )
    return {
      agent: 'gemini-cli',
      output: records
        .slice(records.findLastIndex(({ type }) => type === 'tool_result') + 1)
        .flatMap(({ role, content }) => (role === 'assistant' ? (text(content) ?? []) : []))
        .join(''),
      tools: calls.map((call) => toolName(String(call.tool_name))),
      skillsUsed: calls.flatMap(({ tool_id: id, tool_name: tool, parameters }) => {
        if (!succeeded.has(id)) return []
        if (tool === 'read_file') return skillsReadAt(text(fields(parameters).file_path))
        return tool === 'activate_skill' ? (text(fields(parameters).name) ?? []) : []
      }),
      model,
      cost: pricedCost(model, sum([stats.input_tokens]), sum([stats.output_tokens])),
      seconds: secondsOf(stats.duration_ms),
      turns: calls.length + (result ? 1 : 0),
      ...endingOf(result),
    }
  },

  sample: [
    { type: 'tool_use', tool_name: 'activate_skill', tool_id: 'c', parameters: { name: 'sample' } },
    { type: 'tool_result', tool_id: 'c', status: 'success' },
    { type: 'message', role: 'assistant', content: 'done' },
    { type: 'result', status: 'success', stats: {} },
  ],
}
