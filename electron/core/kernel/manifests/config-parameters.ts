// The parameters of an executor.py: as its config.yaml declares them, or else as its code reads them.
import type { ManifestInput, Values } from '#shared/model/runnable.ts'
import { INPUT_NAME, knownType } from './format.ts'
import { isValues } from './inputs.ts'

const MOST_GUESSED = 50

/** `List[str]` is a list. `undefined` for a type of the author's own, such as `ip`. */
const typeIn = (given: unknown): ManifestInput['type'] | undefined =>
  typeof given === 'string' ? knownType(given.toLowerCase().replace(/[[<].*/, '')) : undefined

function typeOfValue(value: unknown): ManifestInput['type'] {
  if (typeof value === 'number') return 'number'
  if (typeof value === 'boolean') return 'boolean'
  if (Array.isArray(value)) return 'array'
  return isValues(value) ? 'object' : 'string'
}

/** `ip: str`, `ip: The address` and `retries: 3` are all short for a mapping. */
function fieldsOf(given: unknown): Values {
  if (isValues(given)) return given
  if (typeof given !== 'string') return { default: given }
  return typeIn(given) ? { type: given } : { description: given }
}

interface Parameter {
  /** As a manifest would give it, still unchecked. */
  input: Values
  untyped: boolean
}

function parameterOf(name: unknown, given: unknown, isListedAsRequired = false): Parameter {
  const fields = fieldsOf(given)
  const allowed = fields.enum ?? fields.choices ?? fields.options ?? fields.allowed
  const type = typeIn(fields.type)
  const required = fields.required ?? isListedAsRequired
  const input = {
    name,
    type: type ?? typeOfValue(fields.default ?? (Array.isArray(allowed) ? allowed[0] : '')),
    description: fields.description ?? fields.desc,
    // YAML 1.1, which Python reads, has these for true and false.
    required: required === 'yes' || (required !== 'no' && required),
    default: fields.default,
    enum: allowed,
    pattern: fields.pattern ?? fields.regex,
    min: fields.min ?? fields.minimum,
    max: fields.max ?? fields.maximum,
    min_length: fields.min_length ?? fields.minLength,
    max_length: fields.max_length ?? fields.maxLength,
  }
  return { input, untyped: !type }
}

/** From a list, a mapping by name, a JSON Schema, or lists under `required` and `optional`. */
export function declaredParameters(given: unknown, areRequired = false): Parameter[] {
  if (Array.isArray(given))
    return given.flatMap((each: unknown): Parameter | Parameter[] => {
      if (!isValues(each)) return parameterOf(each, {}, areRequired)
      const isNamed =
        'name' in each && !isValues(each.name) && (Object.keys(each).length > 1 || !typeIn(each.name))
      return isNamed ? parameterOf(each.name, each, areRequired) : declaredParameters(each, areRequired)
    })
  if (!isValues(given)) return []
  const { properties, required, optional } = given
  if (isValues(properties) || given.type === 'object')
    return Object.entries(isValues(properties) ? properties : {}).map(([name, fields]) =>
      parameterOf(name, fields, Array.isArray(required) && required.includes(name)),
    )
  const inner = given.params ?? given.parameters ?? given.schema ?? given.fields
  if (typeof inner === 'object' && inner && !typeIn((inner as Values).type)?.match(/^(?!object)/))
    return declaredParameters(inner)
  if (Array.isArray(required) || Array.isArray(optional))
    return [...declaredParameters(required, true), ...declaredParameters(optional)]
  return Object.entries(given).map(([name, fields]) => parameterOf(name, fields, areRequired))
}

/** What `execute` takes from its argument. They only help a caller, since code can read its argument in any way. */
export function guessedParameters(code: string): ManifestInput[] {
  const taken = [...code.matchAll(/\bdef +execute *\(\s*(?:(?:self|cls)\s*,\s*)?\**(\w+)/g)].map(
    ([, name]) => name,
  )
  if (taken.length === 0) return []
  const argument = taken.includes('params') ? 'params' : taken.at(-1)
  const reads = new RegExp(
    String.raw`(?<![\w.])${argument}(?:\[|\.(?:get|pop)\()\s*["']([^"'\n]+)["']\s*(?:,\s*([^\s)]+)|\](?!\s*=[^=])|\))`,
    'g',
  )
  const inputs = new Map<string, ManifestInput>()
  for (const [, name = '', fallback = ''] of code.replaceAll(/^[ \t]*#.*/gm, '').matchAll(reads)) {
    if (inputs.has(name) || !INPUT_NAME.test(name)) continue
    let type: ManifestInput['type'] = 'string'
    if (/^(?:True|False)$/.test(fallback) || /^(?:confirm(?:ed)?|force|dry_run)$/.test(name)) type = 'boolean'
    else if (/^-?\d/.test(fallback)) type = 'number'
    else if (/^[[{]/.test(fallback)) type = fallback.startsWith('[') ? 'array' : 'object'
    const isNeeded = type === 'string' && /^(?:|None|""|'')$/.test(fallback)
    inputs.set(name, { name, type, required: false, untyped: true, ...(isNeeded && { expected: true }) })
  }
  return [...inputs.values()].slice(0, MOST_GUESSED)
}
