import { parseDocument } from 'yaml'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { isValidName } from './fields.ts'

const FIELD = /^([\w-]+)(?:[ \t]*：|:)\s*(\S.*?)\s*$/
const TEXT_FIELDS = new Set(['description', 'compatibility', 'argument-hint'])

const isYaml = (line: string): boolean => parseDocument(line, { schema: 'failsafe' }).errors.length === 0

/** A field that fits on its line, as valid YAML for the value that lenient clients already read. */
function mendField(line: string, fields: Map<string, string>): string {
  const [, key, value = ''] = FIELD.exec(line) ?? []
  // `og:title: x` is a field of its own, but `description:Use when: x` is a mistake.
  const isSound = line.startsWith(`${key}: `) || (line.includes(': ') && !TEXT_FIELDS.has(key ?? ''))
  // An address on a line of its own is no field.
  if (!key || line.startsWith(`${key}://`) || (isSound && isYaml(line))) return line
  const wouldBeCut = TEXT_FIELDS.has(key) && /^#|^[^"'].*\s#/.test(value)
  if (!wouldBeCut && isYaml(`${key}: ${value}`)) return `${key}: ${value}`
  // Quotes would turn a broken list into text.
  if (/^[[{]/.test(value) && !TEXT_FIELDS.has(key)) return line
  return `${key}: ${JSON.stringify(fields.get(key) ?? value)}`
}

/** Fixes mistakes whose meaning is clear, if the front matter is then valid. `text` has plain line feeds. */
export function mendFrontMatter(text: string, folderName: string): string {
  const { fields, findings } = readFrontMatter(text)
  if (findings.some(({ said }) => said.code === 'finding.longFrontMatter')) return text
  const lines = text.replace(/^\s*\n(?=---)/, '').split('\n')
  const end = lines.findIndex((line, index) => index > 0 && line.trimEnd() === '---')
  if (lines[0]?.trimEnd() !== '---' || end < 0) return text
  for (let index = 1; findings.length > 0 && index < end; index++) {
    if (!/^\s+\S/.test(lines[index + 1] ?? '')) lines[index] = mendField(lines[index] ?? '', fields)
  }
  if (!fields.has('name') && isValidName(folderName) && folderName.length <= 64) {
    // Unquoted, a name such as 2024 would be a number.
    const isText = parseDocument(folderName).toJS() === folderName
    lines.splice(1, 0, `name: ${isText ? folderName : JSON.stringify(folderName)}`)
  }
  const mended = lines.join('\n')
  return readFrontMatter(mended).findings.length === 0 ? mended : text
}
