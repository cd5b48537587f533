import { message, type Message } from '#shared/messages.ts'
import { INPUT_TYPES } from '#shared/model/runnable.ts'
import { isValues } from './inputs.ts'

export type Place = PropertyKey[]
export type Mistake = [Place, Message]

const TYPES: unknown[] = [...INPUT_TYPES, 'null']
const words = (text: string): string[] => text.split(/\s+/)
const HOLD_SCHEMAS = words(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
  unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`)
const HOLD_NAMED_SCHEMAS = words('properties patternProperties dependentSchemas definitions $defs')
const PLAIN = words(`type required enum const pattern format minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf minLength maxLength minItems maxItems uniqueItems minContains maxContains minProperties maxProperties
  dependentRequired dependencies title description default example examples deprecated readOnly writeOnly
  contentEncoding contentMediaType`)

/** A validator passes over a keyword that it does not know, so a misspelt one would accept any output. */
export function* schemaMistakes(schema: unknown, place: Place): Generator<Mistake> {
  if (typeof schema === 'boolean') return
  if (!isValues(schema)) return yield [place, message('manifest.notSchema', { key: String(place.at(-1)) })]
  for (const [key, value] of Object.entries(schema)) {
    const here = [...place, key]
    if (HOLD_NAMED_SCHEMAS.includes(key) && isValues(value)) {
      for (const [name, inner] of Object.entries(value)) yield* schemaMistakes(inner, [...here, name])
    } else if (HOLD_SCHEMAS.includes(key) && Array.isArray(value)) {
      for (const [index, inner] of value.entries()) yield* schemaMistakes(inner, [...here, index])
    } else if (HOLD_SCHEMAS.includes(key) || HOLD_NAMED_SCHEMAS.includes(key)) {
      yield* schemaMistakes(Array.isArray(value) ? null : value, here)
    } else if (key === 'type' && ![value].flat().every((type) => TYPES.includes(type))) {
      yield [
        here,
        message('input.enum', { name: key, allowed: TYPES.map((type) => `"${String(type)}"`).join(', ') }),
      ]
    } else if ((key === 'required' || key === 'enum') && !Array.isArray(value)) {
      yield [here, message('input.type', { name: key, type: message('input.type.array') })]
    } else if (!PLAIN.includes(key) && !/^(?:\$|x-)/.test(key))
      yield [here, message('manifest.notKeyword', { key })]
  }
}
