// What a handler printed, as a result and as words.
import { causeOf } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import type { Manifest, Values } from '#shared/model/runnable.ts'
import { withTimeLimit } from '#core/foundation/disk/patterns.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { isValues } from '#core/kernel/manifests/inputs.ts'

const LONGEST_CAUSE = 300
const SCHEMA_LIMIT_MS = 1000
const TRACE = /^(?:\s+at |\s+File "|Traceback |Node\.js v|\(Use `|\P{L}*$)/u
/** Python's last frame, or Node's pointer at the source line. What was thrown comes next. */
const PLACE = /^(?:\s+File "|\s*\^+\s*$)/

/** A long id stays text, because as a number it would be rounded. */
const keepingDigits = (_: string, value: unknown, { source = '' }: { source?: string } = {}): unknown =>
  /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value

const parsed = (text: string): unknown => parseJson(text, /\d{16}/.test(text) ? keepingDigits : undefined)

/** Handlers and their libraries print logs first. Of several objects, none is taken: a log may be JSON too. */
export function answerIn(stdout: string): unknown {
  const start = stdout.search(/^\{/m)
  const whole = parsed(stdout)
  return whole === undefined && start > 0 ? parsed(stdout.slice(start)) : whole
}

export function handlerMessageIn(output: unknown): string | undefined {
  const given = isValues(output)
    ? [output.msg, output.message, output.error, valueAt(output, 'error.message')]
    : [output]
  return given.find((each): each is string => typeof each === 'string' && each.trim() !== '')
}

/** Why the handler did not succeed, in its own words. */
export const causeGivenIn = (output: unknown): string | undefined =>
  handlerMessageIn(output) ?? handlerMessageIn(valueAt(output, 'reason'))

export interface Answer {
  output: unknown
  /** What mapper.py made of the output. */
  reply?: string
  mapperError?: string
}

/** Takes apart what the adapter of an executor class prints. A mapper's own fields are kept as `mapped`. */
export function classAnswerIn(stdout: string): Answer {
  const { output, reply, mapperError } = (answerIn(stdout) ?? {}) as Omit<Answer, 'reply'> & {
    reply?: unknown
  }
  if (typeof reply !== 'object' || !reply)
    return { output, reply: reply ? valueAsText(reply) : undefined, mapperError }
  const texts = 'reply text content response message msg answer summary'
    .split(' ')
    .map((key) => valueAt(reply, key))
  const text = texts.find((each): each is string => typeof each === 'string' && each.trim() !== '')
  return { output: { ...(output as Values), mapped: reply }, reply: text ?? valueAsText(reply) }
}

/** The one line of a stack trace that says what went wrong. */
export function causeIn(text: string): string {
  // Python draws a bar beside a group of exceptions.
  const all = text.split(/\r?\n/).map((line) => line.replace(/^ +\| /, ''))
  const place = all.findLastIndex((line) => PLACE.test(line))
  const lines = all.slice(place + 1).filter((line) => !TRACE.test(line))
  // Source lines and an error's fields are indented.
  const heads = lines.filter((line) => /^\S/.test(line))
  const named = heads.findLast((line) => /^[\w.]{0,100}(?:Error|Exception)\b/.test(line))
  const thrown = place >= 0 ? heads[0] : (named ?? heads.at(-1))
  return clip((thrown ?? lines.at(-1) ?? '').trim(), LONGEST_CAUSE)
}

export const withoutTrace = (text: string): string =>
  /^[ \t]+(?:at .*:\d|File ")/m.test(text) ? causeIn(text) : text

/** It walks the schema, where Ajv would take longer to load and compile than most handlers take to run. */
export const loadValidator = () => import('@modelcontextprotocol/server/validators/cf-worker')

export async function outputProblem({ outputs }: Manifest, output: unknown): Promise<string | undefined> {
  const { CfWorkerJsonSchemaValidator } = await loadValidator()
  try {
    const check = new CfWorkerJsonSchemaValidator().getValidator(structuredClone(outputs))
    const { errorMessage } = withTimeLimit('outputs', () => check(output), SCHEMA_LIMIT_MS)
    // The errors go from the whole down to the part that is wrong.
    return errorMessage && clip(errorMessage.slice(errorMessage.lastIndexOf('; #') + 1).trim(), LONGEST_CAUSE)
  } catch (error) {
    return causeOf(error)
  }
}

const valueAsText = (value: unknown): string => {
  if (Array.isArray(value)) return value.map(valueAsText).join('; ')
  return typeof value === 'string' ? value : JSON.stringify(value ?? null)
}

const valueAt = (values: unknown, path: string): unknown =>
  path
    .split('.')
    .reduce(
      (value, key) =>
        typeof value === 'object' && value && Object.hasOwn(value, key) ? (value as Values)[key] : undefined,
      values,
    )

/** Fills `{name}` and `{a.b}` from the first source that has it. */
export const fillReply = (
  template: string,
  sources: unknown[],
  otherwise: string,
  fit = (text: string) => text,
): string =>
  template.replaceAll(/\{([\p{L}\p{N}_.-]+)\}/gu, (_, path: string) =>
    fit(
      valueAsText(
        sources.map((source) => valueAt(source, path)).find((value) => value !== undefined) ?? otherwise,
      ),
    ),
  )
