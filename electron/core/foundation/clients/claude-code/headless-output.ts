import type { Cost } from '#shared/model/testing.ts'
import { fields, list, text, textsOf, type Fields } from '#core/foundation/transcripts/json.ts'
import {
  capped,
  CUT_SHORT,
  DONE,
  failed,
  isSandboxFailure,
  pricedCost,
  secondsOf,
  skillsReadAt,
  skillsReadBy,
  sum,
  UNFINISHED,
  type AgentOutput,
  type OutputFormat,
} from '../common/headless-reading.ts'

const blocksOf = (record: Fields, type: string): Fields[] =>
  list(fields(record.message).content)
    .map(fields)
    .filter((block) => block.type === type)

function skillsLoaded(records: Fields[], calls: Fields[]): string[] {
  const callsById = new Map(calls.map((call) => [call.id, call]))
  return records.flatMap((record) =>
    blocksOf(record, 'tool_result').flatMap((result) => {
      const call = callsById.get(result.tool_use_id)
      if (!call || result.is_error === true) return []
      const input = fields(call.input)
      if (call.name === 'Read') return skillsReadAt(text(input.file_path))
      if (call.name === 'Bash') return skillsReadBy(text(input.command))
      if (call.name !== 'Skill') return []
      // The model may have asked by an alias.
      return text(fields(record.tool_use_result).commandName) ?? text(input.skill)?.replace(/^\//, '') ?? []
    }),
  )
}

function blockedIn(records: Fields[], result: Fields | undefined): AgentOutput['blocked'] {
  const failures = records
    .flatMap((record) => blocksOf(record, 'tool_result'))
    .filter((block) => block.is_error === true)
  if (failures.some(({ content }) => isSandboxFailure(text(content)))) return 'sandbox'
  // A run that is cut short has no result to list them in.
  const denials = [
    ...list(result?.permission_denials).map(fields),
    ...records.filter(({ subtype }) => subtype === 'permission_denied'),
  ]
  return denials.some((denial) => denial.tool_name === 'Bash') ? 'refused' : undefined
}

function costOf(result: Fields | undefined, replies: Fields[], model: string | null): Cost {
  // Unlike `usage`, this includes subagents.
  const byModel = Object.values(fields(result?.modelUsage)).map(fields)
  // A reply comes as one record for each of its blocks.
  const usages = result ? [result.usage] : new Map(replies.map(({ id, usage }) => [id, usage])).values()
  const [own, names] =
    byModel.length > 0
      ? [byModel, ['outputTokens', 'inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens']]
      : [
          [...usages].map(fields),
          ['output_tokens', 'input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens'],
        ]
  const [output = 0, ...inputs] = names.map((name) => sum(own.map((usage) => usage[name])))
  const cost = pricedCost(model, sum(inputs), output)
  return typeof result?.total_cost_usd === 'number' ? { ...cost, usd: result.total_cost_usd } : cost
}

/** At its output limit Claude Code asks the model to go on, and then reports only the last piece as the answer. */
export function isAnswerCut(records: Fields[]): boolean {
  const own = records.filter((record) => !record.parent_tool_use_id)
  return own
    .slice(own.findLastIndex((record) => blocksOf(record, 'tool_use').length > 0) + 1)
    .some(
      (record) =>
        ['max_tokens', 'model_context_window_exceeded'].includes(String(record.stop_reason)) ||
        (record.type === 'user' &&
          textsOf(fields(record.message).content).join('').startsWith('Output token limit hit')),
    )
}

function endingOf(records: Fields[], result: Fields | undefined) {
  if (!result) return UNFINISHED
  if (result.subtype === 'error_max_turns') return capped('turn-cap')
  if (result.subtype === 'error_max_budget_usd') return capped('cost-cap')
  // An API error has the subtype `success` too.
  if (result.subtype === 'success' && result.is_error !== true) return isAnswerCut(records) ? CUT_SHORT : DONE
  if (text(result.terminal_reason)?.startsWith('aborted')) return UNFINISHED
  return failed(text(result.result) ?? text(list(result.errors).join('; ')) ?? String(result.subtype))
}

export const output: OutputFormat = {
  recognises: (record) =>
    (record.type === 'result' && 'num_turns' in record) ||
    (record.type === 'system' && ('claude_code_version' in record || 'mcp_servers' in record)) ||
    (record.type === 'assistant' && 'parent_tool_use_id' in record),

  read(records) {
    const result = records.findLast(({ type }) => type === 'result')
    // The client words its own errors as replies of this model.
    const said = records.filter(
      (record) => record.type === 'assistant' && fields(record.message).model !== '<synthetic>',
    )
    const own = said.filter((record) => !record.parent_tool_use_id).map((record) => fields(record.message))
    const calls = said.flatMap((record) => blocksOf(record, 'tool_use'))
    const model =
      text(own.at(-1)?.model) ??
      text(records.find(({ subtype }) => subtype === 'init')?.model) ??
      Object.keys(fields(result?.modelUsage))[0] ??
      null
    const ending = endingOf(records, result)
    const answer = ending.ended === 'done' ? text(result?.result) : undefined
    return {
      agent: 'claude-code',
      output: answer ?? own.flatMap(({ content }) => textsOf(content)).at(-1) ?? '',
      tools: calls.flatMap(({ name }) => text(name) ?? []),
      skillsUsed: skillsLoaded(records, calls),
      model,
      cost: costOf(
        result,
        said.map((record) => fields(record.message)),
        model,
      ),
      seconds: secondsOf(result?.duration_ms),
      turns: new Set(own.map(({ id }) => id)).size || sum([result?.num_turns]),
      blocked: blockedIn(records, result),
      ...ending,
    }
  },

  sample: [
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
}
