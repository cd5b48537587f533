import { fields, text, textsOf, type Fields } from '#core/foundation/transcripts/json.ts'
import {
  DONE,
  failed,
  isSandboxFailure,
  pricedCost,
  secondsOf,
  skillsReadAt,
  skillsReadBy,
  sum,
  toolName,
  UNFINISHED,
  type OutputFormat,
  SAMPLE_SKILL_FILE,
} from '../common/headless-reading.ts'

/** The id of the tool call that a record starts or ends. */
export const cursorCallId = (record: Fields): string | undefined =>
  record.type === 'tool_call' ? text(record.call_id) : undefined

/** A call is `{ readToolCall: { args, result } }` and the like, or `{ function: { name } }`. */
function callOf(record: Fields) {
  const [key = '', value] =
    Object.entries(fields(record.tool_call)).find(([name]) => /ToolCall$|^function$/.test(name)) ?? []
  const { name, args, result } = fields(value)
  return {
    tool: toolName(text(name) ?? key.replace(/ToolCall$/, '')),
    args: fields(args),
    succeeded: 'success' in fields(result),
    /** What it was told of a call that went wrong. */
    complaints: Object.entries(fields(result))
      .flatMap(([outcome, details]) => (outcome === 'success' ? [] : Object.entries(fields(details))))
      .flatMap(([field, said]) => (field === 'command' ? [] : (text(said) ?? []))),
  }
}

function endingOf(result: Fields | undefined) {
  if (!result) return UNFINISHED
  if (result.subtype === 'success' && result.is_error !== true) return DONE
  return failed(text(result.result) ?? String(result.subtype))
}

export const output: OutputFormat = {
  recognises: (record) =>
    'session_id' in record && ['system', 'tool_call', 'result'].includes(String(record.type)),
  // Its records are Claude Code's with fields left out.
  isLoose: true,

  read(records) {
    const result = records.findLast(({ type }) => type === 'result')
    const latest = new Map(records.filter(cursorCallId).map((each) => [cursorCallId(each), callOf(each)]))
    const calls = [...latest.values()]
    const model = text(records.find(({ subtype }) => subtype === 'init')?.model) ?? null
    // `result` runs together all that it said on the way.
    const closing = records
      .slice(records.findLastIndex(cursorCallId) + 1)
      .flatMap((record) => (record.type === 'assistant' ? textsOf(fields(record.message).content) : []))
    const usage = fields(result?.usage)
    const inputTokens = sum([usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens])
    return {
      agent: 'cursor',
      output: text(closing.join('')) ?? text(result?.result) ?? '',
      tools: calls.map(({ tool }) => tool),
      skillsUsed: calls.flatMap(({ tool, args, succeeded }) => {
        if (!succeeded) return []
        return tool === 'Read' ? skillsReadAt(text(args.path)) : skillsReadBy(text(args.command))
      }),
      model,
      cost: pricedCost(model, inputTokens, sum([usage.outputTokens])),
      seconds: secondsOf(result?.duration_ms),
      turns: calls.length + (result ? 1 : 0),
      blocked: calls.some(
        ({ tool, complaints }) => tool === 'Bash' && complaints.some((said) => isSandboxFailure(said)),
      )
        ? 'sandbox'
        : undefined,
      ...endingOf(result),
    }
  },

  sample: [
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Reading. ' }] }, session_id: 's' },
    {
      type: 'tool_call',
      subtype: 'completed',
      call_id: 'c',
      tool_call: { readToolCall: { args: { path: SAMPLE_SKILL_FILE }, result: { success: {} } } },
      session_id: 's',
    },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'done' }] }, session_id: 's' },
    { type: 'result', subtype: 'success', is_error: false, result: 'Reading. done', session_id: 's' },
  ],
}
