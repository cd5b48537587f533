import { isDeepStrictEqual } from 'node:util'
import type { Manifest } from '#shared/model/runnable.ts'

const ANNOTATIONS = new Set(['description', 'title', 'examples', '$comment'])
const UNORDERED = new Set(['required', 'enum', 'type'])
/** Their keys are the author's names, so `description` there is a field like any other. */
const BY_NAME = new Set(['properties', 'patternProperties', '$defs', 'definitions'])
const LITERAL = new Set(['default', 'const'])

function withoutWordingOrOrder(value: unknown, under = ''): unknown {
  if (typeof value !== 'object' || value === null || LITERAL.has(under)) return value
  if (Array.isArray(value))
    return UNORDERED.has(under) ? new Set(value) : value.map((each) => withoutWordingOrOrder(each))
  const isNames = BY_NAME.has(under)
  return new Map(
    Object.entries(value)
      .filter(([key, each]) => each !== undefined && (isNames || !ANNOTATIONS.has(key)))
      .map(([key, each]) => [key, withoutWordingOrOrder(each, isNames ? '' : key)]),
  )
}

const inputsOf = ({ inputs }: Manifest) =>
  new Map(inputs.map((input) => [input.name, withoutWordingOrOrder(input)]))

/** Wording and order are no part of an interface. */
export const sameInterface = (a: Manifest, b: Manifest): boolean =>
  isDeepStrictEqual(inputsOf(a), inputsOf(b)) &&
  isDeepStrictEqual(withoutWordingOrOrder(a.outputs), withoutWordingOrOrder(b.outputs))
