import { parseJson } from '#shared/json.ts'
import { fields as asObject } from '#core/foundation/transcripts/json.ts'

/** An output's fields by name, each with its type, or '' if that is not said. */
export type Fields = Map<string, string>

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.[\]-]{0,60}`
const TYPE = /^\W*(string|number|integer|float|boolean|array|object|date)\b/i
// JSON in a skill is seldom valid: it has comments, dots and bare type names.
const JSON_FIELD = /"([^"\n]{1,60})"\s*:\s*(?=(.{0,12}))/g
const LISTED_FIELD = new RegExp(
  String.raw`^\s*(?:[-*+]|\d+\.)\s+(?:\x60(${NAME})\x60|\*\*([^*]{1,40}?)[:：]?\*\*|(${NAME})\s*(?:[:：(（]|$))(.*)`,
  'u',
)
const YAML_FIELD = new RegExp(String.raw`^\s*(${NAME}):(?:\s(.*)|$)`, 'u')
const CODE_FIELD = new RegExp(String.raw`\x60(${NAME})\x60`, 'gu')
const PLACEHOLDER = new RegExp(String.raw`\{\{\s*(${NAME})\s*\}\}`, 'gu')
const HEADER_ROW = new RegExp(String.raw`^\s*${NAME}(?:[,\t] ?${NAME})+\s*$`, 'u')
const LISTS_FIELDS = /^(?:field|key|column|property|attribute|字段|列|属性|参数)(?: ?name|名称?)?$/i
const TABLE_RULE = /^\s*\|?\s*:?-+:?\s*\|[\s|:-]*$/
const NOT_A_FIELD = /\.(?:json|ya?ml|md|csv|tsv|py|sh|[jt]s|html|txt)$|^(?:outputs?|returns|produces|输出)$/i

const namedType = (text = ''): string => TYPE.exec(text)?.[1]?.toLowerCase() ?? ''

function typeOfValue(value: string): string {
  if (/^-?\d/.test(value)) return 'number'
  if (/^(?:true|false)/.test(value)) return 'boolean'
  return { '"': 'string', '[': 'array', '{': 'object' }[value.charAt(0)] ?? namedType(value)
}

const cellsOf = (row: string): string[] =>
  row
    .trim()
    .replaceAll(/^\||\|$|[`*]/g, '')
    .split('|')
    .map((cell) => cell.trim())

/** From JSON, YAML, CSV headers, tables, lists and placeholders. */
export function fieldsIn(lines: string[]): Fields {
  const fields: Fields = new Map()
  const add = (name: string | undefined, type = ''): void => {
    if (name && !NOT_A_FIELD.test(name) && !fields.get(name)) fields.set(name, type)
  }
  let fence: string | undefined
  let listsFields = false

  for (const [index, line] of lines.entries()) {
    const opening = /^\s*(?:```+|~~~+)\s*(\w*)/.exec(line)
    if (opening) fence = fence === undefined ? (opening[1] ?? '') : undefined
    if (opening || TABLE_RULE.test(line)) continue
    if (!line.includes('|')) listsFields = false

    for (const [, name, value = ''] of line.matchAll(JSON_FIELD)) add(name, typeOfValue(value))
    for (const [, name] of line.matchAll(PLACEHOLDER)) add(name)
    const listed = LISTED_FIELD.exec(line)
    if (TABLE_RULE.test(lines[index + 1] ?? '')) {
      listsFields = LISTS_FIELDS.test(cellsOf(line)[0] ?? '')
      if (!listsFields) for (const cell of cellsOf(line)) add(cell)
    } else if (listsFields) add(cellsOf(line)[0], namedType(cellsOf(line)[1]))
    else if (listed) add(listed[1] ?? listed[2] ?? listed[3], namedType(listed[4]))
    else if (fence === undefined) for (const [, name] of line.matchAll(CODE_FIELD)) add(name)
    else if (/^ya?ml$/.test(fence)) add(YAML_FIELD.exec(line)?.[1], namedType(YAML_FIELD.exec(line)?.[2]))
    else if (/^\s*(?:```|~~~)/.test(lines[index - 1] ?? '') && HEADER_ROW.test(line))
      for (const name of line.split(/[,\t]/)) add(name.trim())
  }
  return fields
}

export function propertiesOf(schema: unknown): [string, string][] {
  const own = Object.entries(asObject(asObject(schema).properties)).map(([name, value]): [string, string] => [
    name,
    [asObject(value).type].flat().join(' or '),
  ])
  return [...own, ...Object.values(asObject(schema)).flatMap(propertiesOf)]
}

/** A JSON Schema's properties; of any other file, what its text shows. */
export function fieldsOfFile(path: string, text: string): Fields {
  const schema = path.endsWith('.json') && text.includes('"properties"') && parseJson(text)
  if (schema) return new Map(propertiesOf(schema))
  const lines = text.split(/\r?\n/)
  if (/\.(?:csv|tsv|ya?ml)$/.test(path)) return fieldsIn([`\`\`\`${path.split('.').at(-1)}`, ...lines])
  // The prose of a template or a guide is no list of fields.
  return fieldsIn(path.endsWith('.json') ? lines : (text.match(PLACEHOLDER) ?? []))
}
