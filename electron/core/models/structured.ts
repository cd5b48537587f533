import { z } from 'zod'
import { causeOfIssue, Refusal } from '#shared/errors.ts'
import type { Model } from './model.ts'

export const CALL_SECONDS = 300

/** The JSON in a reply, which may come after a model's thinking, in a code fence, or inside a sentence. */
function jsonIn(reply: string): unknown {
  const text = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, '')
  const between = (open: string, close: string) => text.slice(text.indexOf(open), text.lastIndexOf(close) + 1)
  const fenced = /```(?:json)?\s*\n([\s\S]*)\n\s*```/.exec(text)?.[1] ?? ''
  for (const candidate of [text, fenced, between('{', '}'), between('[', ']')]) {
    try {
      return JSON.parse(candidate)
    } catch {
      // The next may be it.
    }
  }
  return undefined
}

/**
 * Structured answers from anything that completes text. The schema goes in the instructions, because many
 * endpoints refuse or ignore one in the request. An answer that does not fit is asked for once more.
 */
export function askWith(
  model: string,
  complete: (system: string, prompt: string) => Promise<string>,
): Model['ask'] {
  return async ({ system, prompt, schema }) => {
    const { $schema: _dialect, ...shape } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
    const instructions = `${system}\n\nReply with JSON alone, valid against this JSON Schema:\n${JSON.stringify(shape)}`
    let cause = ''
    for (let tries = 0; tries < 2; tries++) {
      const correction = cause && `\n\nYour last reply could not be used (${cause}). Follow the schema.`
      const json = jsonIn(await complete(instructions + correction, prompt))
      const parsed = schema.safeParse(json)
      if (json !== undefined && parsed.success) return parsed.data
      const issue = json === undefined ? undefined : parsed.error?.issues[0]
      cause = issue ? causeOfIssue(issue) : 'not JSON'
    }
    throw new Refusal('error.modelBadAnswer', { model, cause })
  }
}
