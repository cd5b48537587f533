import { isDeepStrictEqual } from 'node:util'
import { leavesOf } from '#shared/json.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Manifest, ManifestInput, Values } from '#shared/model/runnable.ts'
import { compilePattern, withTimeLimit } from '#core/foundation/disk/patterns.ts'
import { clip } from '#core/foundation/disk/text.ts'

export const isValues = (value: unknown): value is Values =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const HAS_TYPE: Record<ManifestInput['type'], (value: unknown) => boolean> = {
  string: (value) => typeof value === 'string',
  // Beyond this, the handler would get another number than the one that was typed.
  integer: Number.isSafeInteger,
  number: Number.isFinite,
  boolean: (value) => typeof value === 'boolean',
  array: Array.isArray,
  object: isValues,
}

/** In characters, as JSON Schema counts them. */
const lengthOfText = (text: string): number => text.replaceAll(/[\u{10000}-\u{10ffff}]/gu, '.').length

/** JSON has rounded such a number already. From 1e21 up, it is written with an exponent, and is nobody's id. */
const hasLostDigits = (value: unknown): boolean =>
  leavesOf(value).some(
    (leaf) => typeof leaf === 'number' && Math.abs(leaf) > Number.MAX_SAFE_INTEGER && Math.abs(leaf) < 1e21,
  )

const PATTERN_LIMIT_MS = 1000

/** A pattern that cannot be read, or takes too long, lets nothing through. */
function matches(pattern: string, text: string): boolean {
  try {
    return withTimeLimit('pattern', () => compilePattern(pattern).test(text), PATTERN_LIMIT_MS)
  } catch {
    return false
  }
}

/** What is wrong with a value. It never quotes the value, which may be a secret. */
export function problemWith(input: ManifestInput, value: unknown): Message | undefined {
  const { name, type, min = -Infinity, max = Infinity, min_length = 0, max_length = Infinity } = input
  if (type !== 'number' && type !== 'string' && hasLostDigits(value)) return message('input.digits', { name })
  if (!input.untyped && !HAS_TYPE[type](value))
    return message('input.type', { name, type: message(`input.type.${type}`) })
  if (input.required && typeof value === 'string' && !/[^\s\p{Cf}]/u.test(value))
    return message('input.blank', { name })
  if (input.enum && !input.enum.some((allowed) => allowed === value || isDeepStrictEqual(allowed, value)))
    return message('input.enum', { name, allowed: input.enum.map((each) => JSON.stringify(each)).join(', ') })
  if (typeof value === 'number') {
    if (value < min) return message('input.min', { name, limit: min })
    if (value > max) return message('input.max', { name, limit: max })
  } else if (typeof value === 'string' || Array.isArray(value)) {
    const length = typeof value === 'string' ? lengthOfText(value) : value.length
    if (length < min_length) return message('input.minLength', { name, limit: min_length, length })
    if (length > max_length) return message('input.maxLength', { name, limit: max_length, length })
  }
  const { pattern } = input
  if (pattern === undefined) return undefined
  const isMatched = [value].flat().every((each) => matches(pattern, String(each)))
  return isMatched ? undefined : message('input.pattern', { name, pattern })
}

/** Fills in the defaults, and converts nothing: `"10"` is no integer. */
export function checkInputs(
  { inputs, open_inputs }: Pick<Manifest, 'inputs' | 'open_inputs'>,
  given: Values,
): { input: Values } | { problem: Message } {
  const names = inputs.map(({ name }) => name)
  const values = new Map(Object.entries(given).filter(([, value]) => value !== undefined))
  const unknown = [...values.keys()].find((name) => !names.includes(name))
  if (unknown !== undefined && !open_inputs) {
    const params = { name: clip(unknown, 60), known: names.join(', ') }
    return { problem: message(names.length > 0 ? 'input.unknown' : 'input.noneTaken', params) }
  }

  for (const input of inputs) {
    const { name } = input
    if (!values.has(name) && input.default !== undefined) values.set(name, structuredClone(input.default))
    if (!values.has(name) && input.required) return { problem: message('input.missing', { name }) }
    const problem = values.has(name) && problemWith(input, values.get(name))
    if (problem) return { problem }
  }
  return { input: Object.fromEntries(values) }
}

function schemaOf(input: ManifestInput): Values {
  const { type, description, min: minimum, max: maximum, min_length, max_length } = input
  const lengths =
    type === 'array'
      ? // Some models' APIs refuse an array without `items`.
        { items: {}, minItems: min_length, maxItems: max_length }
      : { minLength: min_length, maxLength: max_length }
  const schema = { type, description, default: input.default, enum: input.enum, minimum, maximum, ...lengths }
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined))
}

export function inputSchemaOf({ inputs, open_inputs = false }: Pick<Manifest, 'inputs' | 'open_inputs'>): {
  type: 'object'
  properties: Record<string, Values>
  required: string[]
  additionalProperties: boolean
} {
  return {
    type: 'object',
    properties: Object.fromEntries(inputs.map((input) => [input.name, schemaOf(input)])),
    required: inputs.filter((each) => each.required && each.default === undefined).map(({ name }) => name),
    additionalProperties: open_inputs,
  }
}
