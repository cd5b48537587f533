// Sets one value in a YAML file or in front matter, and leaves every other character as it is.
import { isMap, isScalar, parseDocument, type Scalar, type YAMLMap } from 'yaml'
import { parseYamlFile } from './yaml.ts'

const splice = (text: string, start: number, end: number, part: string): string =>
  text.slice(0, start) + part + text.slice(end)

/** In the quotes that the old value had. Unquoted, `1.10` would be a number. */
function spelled(value: string, old?: Scalar): string {
  if (old?.type === 'QUOTE_SINGLE') return `'${value.replaceAll("'", "''")}'`
  const isPlain = old?.type !== 'QUOTE_DOUBLE' && parseDocument(value).toJS() === value
  return isPlain ? value : JSON.stringify(value)
}

const linesFor = ([key, ...inner]: string[], value: string, indent: string): string =>
  inner.length > 0
    ? `${indent}${key}:\n${linesFor(inner, value, `${indent}  `)}`
    : `${indent}${key}: ${spelled(value)}`

const indentAt = (text: string, offset: number): string =>
  ' '.repeat(offset - text.slice(0, offset).lastIndexOf('\n') - 1)

/** After the line that holds the last character before `end`, other than white space. */
function withLinesAfter(text: string, end: number, lines: string): string {
  const last = text.slice(0, end).trimEnd().length
  const at = last + text.slice(last).search(/\n|$/)
  return splice(text, at, at, `\n${lines}`)
}

function setIn(text: string, map: YAMLMap.Parsed, keys: string[], value: string): string | undefined {
  const [key, ...inner] = keys
  const pair = map.items.find((each) => isScalar(each.key) && each.key.source === key)
  const [opening, closing] = map.range
  if (!pair && !map.flow) return withLinesAfter(text, closing, linesFor(keys, value, indentAt(text, opening)))
  if (!pair) {
    const json = JSON.stringify(keys.reduceRight<unknown>((held, each) => ({ [each]: held }), value))
    return splice(text, opening + 1, opening + 1, json.slice(1, -1) + (map.items.length > 0 ? ', ' : ''))
  }
  const old = pair.value
  if (isMap(old) && inner.length > 0) return setIn(text, old, inner, value)
  if (!isScalar(old)) return undefined
  const [start, end] = old.range
  if (inner.length > 0) {
    if (old.value !== null || map.flow) return undefined
    const lines = linesFor(inner, value, `${indentAt(text, opening)}  `)
    return withLinesAfter(splice(text, start, end, ''), start, lines)
  }
  if (old.source === value) return text
  const [before, after] = [text[start - 1] === ':' ? ' ' : '', text[end] === '#' ? ' ' : '']
  return splice(
    text,
    start,
    start + text.slice(start, end).trimEnd().length,
    before + spelled(value, old) + after,
  )
}

/** `text` has plain line feeds. `undefined` if it is no YAML map, or something else is in the value's place. */
export function withYamlValue(text: string, keys: string[], value: string): string | undefined {
  const { contents, errors } = parseYamlFile(text)
  return errors.length === 0 && isMap(contents) ? setIn(text, contents, keys, value) : undefined
}

/** The same for a SKILL.md. Only the one field is parsed, because much front matter is not strict YAML. */
export function withFrontMatterValue(text: string, keys: string[], value: string): string | undefined {
  const [, opening, block] = /^(\s*---(?:[ \t]*ya?ml)?[ \t]*\n)((?:.*\n)*?)---/.exec(text) ?? []
  if (opening === undefined || block === undefined) return undefined
  const around = (edited: string | undefined) =>
    edited && splice(text, opening.length, opening.length + block.length, edited)
  const field = new RegExp(
    String.raw`^(["']?${keys[0]}["']?)[ \t]*[:：].*\n(?:(?:[ \t#].*|-\s.*)?\n)*`,
    'm',
  ).exec(block)
  if (!field) return around(withYamlValue(block, keys, value) ?? `${block}${linesFor(keys, value, '')}\n`)
  const typed = field[0].replace(/^([^:：]+)(?:：[ \t\u3000]*|:(?=\S))/, '$1: ')
  const edited = withYamlValue(typed, keys, value)
  return around(edited && splice(block, field.index, field.index + field[0].length, edited))
}
