import { Refusal } from '#shared/errors.ts'
import { claudeCodeOutput } from '#core/foundation/clients/claude-code/headless-output.ts'
import { codexOutput } from '#core/foundation/clients/codex/headless-output.ts'
import type { AgentOutput } from '#core/foundation/clients/common/headless-reading.ts'
import { cursorOutput } from '#core/foundation/clients/cursor/headless-output.ts'
import { geminiOutput } from '#core/foundation/clients/gemini-cli/headless-output.ts'
import { openCodeOutput } from '#core/foundation/clients/opencode/headless-output.ts'
import { fields, list, parseFields, type Fields } from '#core/foundation/transcripts/json.ts'

export type { AgentOutput }

/** Cursor's records are Claude Code's with fields left out, so it is asked after. */
const FORMATS = [claudeCodeOutput, codexOutput, geminiOutput, openCodeOutput, cursorOutput]

/** One JSON value, or one a line among whatever else the program printed. */
function recordsOf(text: string): Fields[] {
  const whole = parseFields(text.trim())
  if (Array.isArray(whole)) return list(whole).map(fields)
  return whole.type === undefined ? text.split('\n').map((line) => parseFields(line.trim())) : [whole]
}

/** `undefined` if no agent that we know printed it. */
export function readAgentOutput(text: string): AgentOutput | undefined {
  const records = recordsOf(text)
  const result = FORMATS.find(({ recognises }) => records.some(recognises))?.read(records)
  const isSummary = records.every(({ type }) => type === undefined || type === 'result')
  return result && { ...result, isSummary, skillsUsed: [...new Set(result.skillsUsed)] }
}

export function parseAgentOutput(text: string): AgentOutput {
  const result = readAgentOutput(text)
  if (!result) throw new Refusal('headless.unknownOutput')
  return result
}
