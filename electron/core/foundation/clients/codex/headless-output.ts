import { fields, list, parseFields, text, type Fields } from '#core/foundation/transcripts/json.ts'
import {
  DONE,
  failed,
  isSandboxFailure,
  pricedCost,
  skillsReadBy,
  sum,
  toolName,
  UNFINISHED,
  type OutputFormat,
  SAMPLE_SKILL_FILE,
} from '../common/headless-reading.ts'

/** An `error` item is only a warning. */
const NOT_CALLS = new Set<unknown>(['agent_message', 'reasoning', 'error', 'todo_list', undefined])

/** The id of the tool call that a record starts or ends. */
export const codexCallId = ({ item }: Fields): string | undefined =>
  NOT_CALLS.has(fields(item).type) ? undefined : text(fields(item).id)

function toolsOf(item: Fields): string[] {
  if (item.type === 'mcp_tool_call') return [`mcp__${text(item.server)}__${text(item.tool)}`]
  if (item.type !== 'file_change') return [toolName(String(item.type))]
  return list(item.changes).map((change) => (fields(change).kind === 'add' ? 'Write' : 'Edit'))
}

/** A script can read the skill and then fail at something else. */
const hasRead = ({ exit_code: code, aggregated_output: output }: Fields): boolean =>
  code === 0 || /^---\r?$/m.test(text(output) ?? '')

function endingOf(records: Fields[]) {
  const last = records.findLast(({ type }) => /^(?:turn\.|error$)/.test(String(type)))
  if (last?.type === 'turn.completed') return DONE
  const cause = text(fields(last?.error).message) ?? text(last?.message)
  return cause ? failed(text(fields(parseFields(cause).error).message) ?? cause) : UNFINISHED
}

export const output: OutputFormat = {
  recognises: ({ type }) => /^(?:thread|turn|item)\.(?:started|completed|failed)$/.test(String(type)),

  read(records) {
    const latest = new Map(records.filter(codexCallId).map((each) => [codexCallId(each), fields(each.item)]))
    const calls = [...latest.values()]
    const answer = records.map(({ item }) => fields(item)).findLast(({ type }) => type === 'agent_message')
    const usage = fields(records.findLast(({ type }) => type === 'turn.completed')?.usage)
    return {
      agent: 'codex',
      output: text(answer?.text) ?? '',
      tools: calls.flatMap(toolsOf),
      skillsUsed: calls.filter(hasRead).flatMap(({ command }) => skillsReadBy(text(command))),
      model: null,
      cost: pricedCost(null, sum([usage.input_tokens]), sum([usage.output_tokens])),
      seconds: null,
      turns: calls.length + (answer ? 1 : 0),
      blocked: calls.some((call) => call.exit_code !== 0 && isSandboxFailure(text(call.aggregated_output)))
        ? 'sandbox'
        : undefined,
      ...endingOf(records),
    }
  },

  sample: [
    {
      type: 'item.completed',
      item: {
        id: 'c',
        type: 'command_execution',
        command: `bash -lc 'cat ${SAMPLE_SKILL_FILE}'`,
        exit_code: 0,
      },
    },
    { type: 'item.completed', item: { id: 'm', type: 'agent_message', text: 'done' } },
    { type: 'turn.completed', usage: { input_tokens: 10, output_tokens: 1 } },
  ],
}
