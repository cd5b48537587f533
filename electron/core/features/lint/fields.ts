import { isMap, isScalar, parseDocument } from 'yaml'
import { SKILL_RULES } from '#core/foundation/clients/skill-rules.ts'
import { fault, type Fault, type Rule } from './rules.ts'

const SPECIFIED = new Set(['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'])
const LIMITS = [
  ['name', 64, 'name-length'],
  ['description', 1024, 'description-length'],
  ['compatibility', 500, 'compatibility-length'],
] as const satisfies [string, number, Rule][]

export const isValidName = (name: string): boolean =>
  /^[\p{L}\p{M}\p{N}]+(?:-[\p{L}\p{M}\p{N}]+)*$/u.test(name) && name === name.toLowerCase()

/** The lines of the front matter, with the opening one, so that an index is a line number less one. */
type Head = string[]

export const lineOf = (head: Head, key: string): number =>
  Math.max(1, head.findIndex((line) => /^["']?([^\s"':：]+)/.exec(line)?.[1] === key) + 1)

function nameFaults(typed: string, line: number, folderName: string): Fault[] {
  const name = typed.normalize('NFKC')
  const faults: Fault[] = []
  if (!isValidName(name)) faults.push(fault('name-format', line, 'lint.nameFormat', { name }))
  if (name !== folderName.normalize('NFKC'))
    faults.push(fault('name-folder', line, 'lint.nameFolder', { name, folder: folderName }))
  for (const { client, reservedNames, bundledNames } of SKILL_RULES) {
    const params = { client, name: folderName }
    if (reservedNames?.includes(folderName))
      faults.push(fault('name-reserved', line, 'lint.nameReserved', params))
    if (bundledNames?.includes(folderName))
      faults.push(fault('name-shadows', line, 'lint.nameShadows', params))
  }
  return faults
}

/** The lenient reader gives every value as text. Only the few that may be something else are parsed again. */
function typeFaults(head: Head): Fault[] {
  const valueOf = (key: string): unknown => {
    const start = lineOf(head, key) - 1
    const end = head.findIndex((line, index) => index > start && /^(?:[^\s#-]|---)/.test(line))
    const source = head.slice(start, end < 0 ? undefined : end).join('\n')
    const isText = key !== 'metadata' && /^[^:]+: +[^\s[{]/.test(source)
    const isFlatMap = key === 'metadata' && /^metadata:(?:\n {2}[\w-]+: [^\s[{].*)+$/.test(source)
    if (start === 0 || isText || isFlatMap) return undefined
    return parseDocument(source, { schema: 'failsafe' }).get(key, true)
  }
  const faults = LIMITS.map(([field]) => field)
    .filter((field) => {
      const value = valueOf(field)
      return value && !isScalar(value)
    })
    .map((field) => fault('field-type', lineOf(head, field), 'lint.fieldType', { field }))
  const metadata = valueOf('metadata')
  if (metadata && !(isMap(metadata) && metadata.items.every(({ value }) => isScalar(value))))
    faults.push(fault('metadata-type', lineOf(head, 'metadata'), 'lint.metadataType'))
  return faults
}

/** What the specification and the clients ask of the fields that are there. */
export function fieldFaults(
  fields: Map<string, string>,
  head: Head,
  folderName: string,
  isYaml: boolean,
): Fault[] {
  const name = fields.get('name')
  const faults = name ? nameFaults(name, lineOf(head, 'name'), folderName) : []
  if (isYaml) faults.push(...typeFaults(head))
  for (const [field, limit, rule] of LIMITS) {
    const value = fields.get(field) ?? ''
    const count = value.length > limit ? Array.from(value).length : 0
    if (count > limit) faults.push(fault(rule, lineOf(head, field), 'lint.tooLong', { field, count, limit }))
  }
  if (fields.get('compatibility') === '')
    faults.push(fault('compatibility-length', lineOf(head, 'compatibility'), 'lint.emptyCompatibility'))

  const line = lineOf(head, 'description')
  for (const { client, descriptionLimit: limit = Infinity } of SKILL_RULES)
    if ((fields.get('description')?.length ?? 0) > limit)
      faults.push(fault('description-cut', line, 'lint.descriptionCut', { client, limit }))
  if (/^description: +[^\s"'>|].*\s#/.test(head[line - 1] ?? ''))
    faults.push(fault('description-cut', line, 'lint.descriptionComment'))

  const unknown = [...fields.keys()].filter((key) => !SPECIFIED.has(key) && lineOf(head, key) > 1)
  if (unknown[0])
    faults.push(
      fault('unknown-field', lineOf(head, unknown[0]), 'lint.unknownField', { fields: unknown.join(', ') }),
    )
  return faults
}
