import { parseTree } from 'jsonc-parser'
import { z } from 'zod'
import { causeOfIssue, Refusal } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import { abridge } from '#core/foundation/disk/text.ts'
import type { Model } from './model.ts'

export const CALL_SECONDS = 300

/** Some servers put the opening tag in the prompt, so that the reply has only the closing one. */
const THINKING = /^\s*<think>[\s\S]*?<\/think>|^[\s\S]*?\n<\/think>/

const jsonOf = (text: string): unknown[] => [parseJson(text)].filter((value) => value !== undefined)

/** The outermost JSON objects among other words, each once. */
function objectsIn(text: string): unknown[] {
  const found = new Map<string, unknown>()
  const opening = /\{\s*"/g
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    opening.lastIndex = match.index + (parseTree(text.slice(match.index))?.length ?? 1)
    for (const value of jsonOf(text.slice(match.index, opening.lastIndex)))
      found.set(JSON.stringify(value), value)
  }
  return [...found.values()]
}

/**
 * The answer may come after a model's thinking, in a code fence, or among sentences that quote code. If several
 * fit and no fence sets one apart, none is picked: it could be a quotation of the text under judgement.
 */
function answerIn<Answer>(reply: string, schema: z.ZodType<Answer>): { answer: Answer } | { cause: string } {
  const text = reply.replace(THINKING, '')
  const fenced = /```(?:json)?\s*\n([\s\S]*)\n\s*```/.exec(text)?.[1] ?? ''
  let cause = 'not JSON'
  for (const values of [jsonOf(text), jsonOf(fenced), objectsIn(text)]) {
    const parsed = values.map((value) => schema.safeParse(value))
    const [fit, second] = parsed.filter((each) => each.success)
    if (fit) return second ? { cause: 'several different answers' } : { answer: fit.data }
    const issue = parsed.at(-1)?.error?.issues[0]
    if (issue) cause = causeOfIssue(issue)
  }
  return { cause }
}

export type JsonSchema = z.core.JSONSchema.BaseSchema

/** The part of a schema that servers can enforce. The rest is checked when the answer is read. */
const enforceable = (schema: z.ZodType): JsonSchema =>
  jsonSchemaOf(schema, ({ jsonSchema: node }) => {
    if (node.properties) node.additionalProperties ??= false
    // Ollama spells a limit out as a grammar. A long one, or one that nothing can meet, crashes its runner.
    delete node.maxLength
    if (Number(node.minimum) > Number(node.maximum)) delete node.maximum
  })

function jsonSchemaOf(schema: z.ZodType, override?: (node: { jsonSchema: JsonSchema }) => void): JsonSchema {
  const { $schema: _dialect, ...shape } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override,
  })
  return shape
}

/**
 * Structured answers from anything that completes text. The schema goes in the instructions too, because many
 * endpoints refuse or ignore one in the request. An answer that does not fit is asked for once more.
 */
export function askWith(
  model: string,
  complete: (system: string, prompt: string, schema: JsonSchema) => Promise<string>,
  hideSecrets = (text: string): string => text,
): Model['ask'] {
  return async ({ system, prompt, schema }) => {
    const instructions = `${system}\n\nReply with JSON alone, valid against this JSON Schema:\n${JSON.stringify(jsonSchemaOf(schema))}`
    let [cause, reply] = ['', '']
    for (let tries = 0; tries < 2; tries++) {
      const correction = cause && `\n\nYour last reply could not be used (${cause}). Follow the schema.`
      reply = await complete(instructions + correction, prompt, enforceable(schema))
      const read = answerIn(reply, schema)
      if ('answer' in read) return read.answer
      cause = read.cause
    }
    // A refusal says why in its own words.
    const said = JSON.stringify(abridge(hideSecrets(reply.replace(THINKING, '')).trim(), 200))
    throw new Refusal('error.modelBadAnswer', { model, cause: `${cause}, in ${said}` })
  }
}
