import { parse, stringify } from 'smol-toml'
import type { SettingEdit } from '#core/foundation/clients/common/listing.ts'

const nested = (path: string[], value: unknown): unknown =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value)

const isComment = (line: string): boolean => line.trimStart().startsWith('#')

/** As JSON, or `undefined` for a piece that is no TOML by itself. */
function meaningOf(toml: string): string | undefined {
  try {
    return JSON.stringify(parse(toml))
  } catch {
    return undefined
  }
}

/** The keys that a line such as `a.b = 1` or `[a.b]` names, joined by line ends. */
function keysOf(line: string): string | undefined {
  const keys = /^\s*\[([^[].*?)\]\s*(?:#.*)?\s*$/.exec(line)?.[1] ?? /^([^=#[]+)=/.exec(line)?.[1]
  const meaning = keys && meaningOf(`${keys} = 0`)
  return meaning
    ? meaning
        .slice(2)
        .replace(/":0}+$/, '')
        .replaceAll('":{"', '\n')
    : undefined
}

/** The lines of each table, header first. The first holds what comes before any header. */
function sectionsOf(text: string): string[][] {
  const sections: string[][] = [[]]
  for (const line of text.match(/.*\r?\n|.+/g) ?? []) {
    if (/^\s*\[/.test(line) && meaningOf(line)) sections.push([])
    sections.at(-1)?.push(line)
  }
  return sections
}

/** Takes out a table and the blank line that set it apart. Its comments stay. */
function clear(sections: string[][], index: number): void {
  const lines = sections[index] ?? []
  const rest = lines.filter((line) => isComment(line) || !line.trim())
  sections[index] = rest
  const before = sections.findLast((each, at) => at < index && each.length > 0)
  if (before?.at(-1)?.trim() === '') before.pop()
}

/** Returns false if there is no table to put it in. */
function setProperty(sections: string[][], { path, value }: SettingEdit, newline: string): boolean {
  const [whole, parent] = [path.join('\n'), path.slice(0, -1).join('\n')]
  const written = value === undefined ? '' : stringify({ key: value }).slice('key = '.length).trim()
  for (const [index, lines] of sections.entries()) {
    const table = index === 0 ? '' : keysOf(lines[0] ?? '')
    if (table === undefined || !`${parent}\n`.startsWith(table && `${table}\n`)) continue
    const keys = lines.map((line, at) =>
      index > 0 && at === 0 ? '' : `${table && `${table}\n`}${keysOf(line)}`,
    )
    const at = keys.indexOf(whole)
    if (at >= 0 && written) lines[at] = lines[at]?.replace(/(=\s*)[^\s#]+/, `$1${written}`) ?? ''
    else if (at >= 0) {
      lines.splice(at, 1)
      if (index > 0 && lines.slice(1).every((line) => !line.trim())) clear(sections, index)
    } else if (written) {
      // A table that is written as dotted keys can only be continued that way.
      const sibling = keys.findIndex((each) => each.startsWith(`${parent}\n`))
      if (table !== parent && sibling < 0) continue
      const rest = path.slice(table ? table.split('\n').length : 0)
      const key = rest.map((each) => (/^[\w-]+$/.test(each) ? each : JSON.stringify(each))).join('.')
      if (index > 0 && !lines[0]?.endsWith('\n')) lines[0] += newline
      lines.splice(table === parent ? Math.min(index, 1) : sibling, 0, `${key} = ${written}${newline}`)
    } else continue
    return true
  }
  return value === undefined
}

/** Edits the table or the list of tables at `parent`, and leaves every other line as it is. */
export function editedToml(text: string, parent: string[], edits: SettingEdit[]): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const sections = sectionsOf(text)
  const removed = new Set(
    edits.flatMap(({ value, removesItem }) => (removesItem ? JSON.stringify(nested(parent, [value])) : [])),
  )
  for (const [index, lines] of removed.size > 0 ? sections.entries() : [])
    if (removed.has(meaningOf(lines.join('')) ?? '')) clear(sections, index)

  const added = edits
    .filter((edit) => (edit.kind === 'item' ? !edit.removesItem : !setProperty(sections, edit, newline)))
    .map(({ kind, path, value }) => `${stringify(nested(path, kind === 'item' ? [value] : value)).trim()}\n`)
  const kept = sections.flat().join('')
  if (added.length === 0) return kept
  const separator = kept === '' ? '' : kept.endsWith('\n') ? '\n' : '\n\n'
  const result = kept + (separator + added.join('\n')).replaceAll('\n', newline)
  parse(result)
  return result
}
