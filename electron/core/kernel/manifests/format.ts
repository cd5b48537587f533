import { z } from 'zod'
import { INPUT_TYPES, OFFER_FROM, RUNNABLE_KINDS, type ManifestInput } from '#shared/model/runnable.ts'
import { isValues } from './inputs.ts'

/** True if they differ by letter case and at most one typing mistake. */
export function isNear(typed: string, key: string): boolean {
  const shortened = (word: string): string[] => [
    word,
    ...Array.from(word, (_, index) => word.slice(0, index) + word.slice(index + 1)),
  ]
  const forms = shortened(key)
  return typed.length < 40 && shortened(typed.toLowerCase()).some((form) => forms.includes(form))
}

const TYPE_ALIASES = new Map([
  ['str', 'string'],
  ['text', 'string'],
  ['int', 'integer'],
  ['float', 'number'],
  ['bool', 'boolean'],
  ['list', 'array'],
  ['dict', 'object'],
])
const typeNamed = (name: unknown): unknown => TYPE_ALIASES.get(name as string) ?? name

export const knownType = (name: unknown): ManifestInput['type'] | undefined =>
  INPUT_TYPES.find((type) => type === typeNamed(name))

export const INPUT_NAME = /^(?!__proto__$)[\p{L}_][\p{L}\p{N}_-]{0,63}$/u

/** `key:` with nothing after it says no more than leaving the key out. */
const withoutNulls = (value: unknown): unknown =>
  isValues(value) ? Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null)) : value

/** Other tools key their inputs by name. */
const inputsAsList = (inputs: unknown): unknown =>
  isValues(inputs)
    ? Object.entries(inputs).map(([name, input]) => ({
        name,
        ...(isValues(input) ? input : { type: input }),
      }))
    : inputs

const namesType = (field: unknown): boolean => knownType(isValues(field) ? field.type : field) !== undefined

/** Other tools give their outputs as they do their inputs. */
function outputsAsSchema(outputs: unknown): unknown {
  const entries = isValues(outputs) ? Object.entries(outputs) : []
  const isKeyedByName =
    entries.length > 0 &&
    entries.every(([key, field]) => !isNear(key, 'type') && key !== 'items' && namesType(field))
  const list = isKeyedByName ? inputsAsList(outputs) : outputs
  if (!Array.isArray(list)) return outputs
  const fields = list.map((field: unknown) => (isValues(field) ? field : { name: field }))
  if (fields.some(({ name }) => typeof name !== 'string')) return outputs
  return {
    type: 'object',
    properties: Object.fromEntries(
      fields.map(({ name, type }) => [name, type ? { type: typeNamed(type) } : {}]),
    ),
    required: fields.filter(({ required }) => required !== false).map(({ name }) => name),
  }
}

const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => withoutNulls(value ?? {}), z.strictObject(shape))

/** Built on demand, since most commands never meet a manifest. */
export function manifestFormat() {
  const text = z.string().trim().min(1)
  const length = z.int().min(0).optional()
  const values = z.record(z.string(), z.unknown())
  const command = z.array(z.string()).min(1)

  const input = {
    name: text.regex(INPUT_NAME),
    type: z.preprocess(typeNamed, z.enum(INPUT_TYPES).default('string')),
    description: z.string().optional(),
    example: z.unknown().optional(),
    required: z.boolean().default(false),
    default: z.unknown().optional(),
    enum: z.array(z.unknown()).min(1).optional(),
    min_length: length,
    max_length: length,
    min: z.number().optional(),
    max: z.number().optional(),
    pattern: z.string().optional(),
  }
  const trigger = {
    keywords: z.array(text).default([]),
    patterns: z.array(z.string().min(1)).default([]),
    threshold: z.number().min(OFFER_FROM).max(1).default(0.75),
    domain: text.default('general'),
    priority: z.number().default(0),
    mode: z.enum(['any', 'all', 'offer']).optional(),
  }
  const executor = {
    command: command.nullable().default(null),
    writes: z.boolean().default(true),
    timeout_s: z.number().positive().max(86_400).default(30),
    memory_mb: z.number().positive().default(512),
    output_kb: z.number().positive().max(100_000).default(1024),
    env: z.array(z.string().regex(/^[A-Za-z_]\w*$/)).default([]),
    fallback: z
      .union([z.strictObject({ output: values }), z.strictObject({ command })])
      .nullable()
      .default(null),
    model: z.boolean().optional(),
  }
  const replies = {
    success: z.string().optional(),
    failed: z.string().optional(),
    rejected: z.string().optional(),
  }
  const top = {
    name: text.optional(),
    description: z.string().trim().default(''),
    version: text.default('0.0.0'),
    schema_version: z.int().min(1).default(1),
    kind: z.enum(RUNNABLE_KINDS).default('atomic'),
    trigger: z.preprocess((each) => (Array.isArray(each) ? { keywords: each } : each), section(trigger)),
    inputs: z.preprocess(inputsAsList, z.array(section(input)).default([])),
    outputs: z.preprocess(outputsAsSchema, values.default({})),
    executor: section(executor),
    replies: section(replies),
  }
  const sections = { '': top, trigger, inputs: input, executor, replies }
  return {
    schema: z.preprocess(withoutNulls, z.object(top)),
    /** The keys of each section; the top level has the empty name. */
    keys: new Map(Object.entries(sections).map(([name, shape]) => [name, Object.keys(shape)])),
  }
}
