import { fields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import {
  DONE,
  failed,
  skillsReadAt,
  sum,
  toolName,
  UNFINISHED,
  type OutputFormat,
} from '../common/headless-reading.ts'

function endingOf(records: Fields[]) {
  const last = records.findLast(({ type }) => /^(?:step_|error$)/.test(String(type)))
  const { data, name } = fields(last?.error)
  if (last?.type === 'error') return failed(text(fields(data).message) ?? String(name))
  return fields(last?.part).reason === 'stop' ? DONE : UNFINISHED
}

export const output: OutputFormat = {
  recognises: (record) => 'sessionID' in record && ('part' in record || record.type === 'error'),

  read(records) {
    const partsOf = (kind: string) =>
      records.filter(({ type }) => type === kind).map(({ part }) => fields(part))
    const [calls, steps] = [partsOf('tool_use'), partsOf('step_finish')]
    const tokens = steps.map((step) => fields(step.tokens))
    const times = records.map(({ timestamp }) => timestamp).filter((at) => typeof at === 'number')
    return {
      agent: 'opencode',
      output: text(partsOf('text').at(-1)?.text) ?? '',
      tools: calls.map(({ tool }) => toolName(String(tool))),
      skillsUsed: calls.flatMap(({ tool, state }) => {
        const { status, input } = fields(state)
        if (status !== 'completed') return []
        if (tool === 'read') return skillsReadAt(text(fields(input).filePath))
        return tool === 'skill' ? (text(fields(input).name) ?? []) : []
      }),
      model: null,
      cost: {
        inputTokens: sum(
          tokens.flatMap(({ input, cache }) => [input, fields(cache).read, fields(cache).write]),
        ),
        outputTokens: sum(tokens.flatMap(({ output, reasoning }) => [output, reasoning])),
        usd: sum(steps.map(({ cost }) => cost)),
      },
      seconds: ((times.at(-1) ?? 0) - (times[0] ?? 0)) / 1000,
      turns: steps.length,
      ...endingOf(records),
    }
  },

  sample: [
    {
      type: 'tool_use',
      sessionID: 's',
      part: { tool: 'skill', state: { status: 'completed', input: { name: 'sample' } } },
    },
    { type: 'text', sessionID: 's', part: { text: 'done' } },
    { type: 'step_finish', sessionID: 's', part: { reason: 'stop' } },
  ],
}
