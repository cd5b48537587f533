import { Refusal } from '#shared/errors.ts'
import { clientNames } from '#core/foundation/clients/names.ts'
import type { AgentOutput } from '#core/foundation/clients/common/headless-reading.ts'
import { clientsWith } from '#core/foundation/clients/registry.ts'
import { fields, list, parseFields, type Fields } from '#core/foundation/transcripts/json.ts'

export type { AgentOutput }

/** One JSON value, or one a line among whatever else the program printed. */
function recordsOf(text: string): Fields[] {
  const whole = parseFields(text.trim())
  if (Array.isArray(whole)) return list(whole).map(fields)
  return whole.type === undefined ? text.split('\n').map((line) => parseFields(line.trim())) : [whole]
}

/** `undefined` if no agent that we know printed it. */
export async function readAgentOutput(text: string): Promise<AgentOutput | undefined> {
  const formats = await Promise.all(clientsWith('output').map(({ output }) => output()))
  const records = recordsOf(text)
  const fitting = formats.filter(({ recognises }) => records.some(recognises))
  const result = (fitting.find(({ isLoose }) => !isLoose) ?? fitting[0])?.read(records)
  const isSummary = records.every(({ type }) => type === undefined || type === 'result')
  return result && { ...result, isSummary, skillsUsed: [...new Set(result.skillsUsed)] }
}

export async function parseAgentOutput(text: string): Promise<AgentOutput> {
  const result = await readAgentOutput(text)
  if (!result) throw new Refusal('headless.unknownOutput', { clients: clientNames(({ output }) => output) })
  return result
}
