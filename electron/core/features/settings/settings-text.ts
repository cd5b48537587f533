import { isDeepStrictEqual } from 'node:util'
import { applyEdits, modify, parse as parseJson, type JSONPath, type ParseError } from 'jsonc-parser'
import { parse as parseToml, stringify as tomlOf, TomlError } from 'smol-toml'
import { Refusal } from '#shared/errors.ts'
import type { SettingEdit } from '#core/foundation/clients/common/listing.ts'
import type { Entry } from '#core/foundation/clients/common/wiring.ts'
import { hasComments, holdsNothing, withoutValue } from './json-removal.ts'
import { editedToml } from './toml-edits.ts'
import { LAUNCHER_NAME, shellQuoted } from './launcher-name.ts'

export const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export const valueAt = (data: unknown, path: string[]): unknown =>
  path.reduce((inner, key) => (isTable(inner) ? inner[key] : undefined), data)

const startsOurLauncher = (value: unknown): boolean => JSON.stringify(value ?? null).includes(LAUNCHER_NAME)

function afterEdits(before: unknown, edits: SettingEdit[]): object {
  if (edits[0]?.kind === 'property') {
    const changed = Object.fromEntries(edits.map(({ path, value }) => [path.at(-1) ?? '', value]))
    const entries = Object.entries({ ...(isTable(before) && before), ...changed })
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
  }
  const removed = new Set(
    edits.flatMap(({ value, removesItem }) => (removesItem ? JSON.stringify(value) : [])),
  )
  const kept = (Array.isArray(before) ? before : []).filter((item) => !removed.has(JSON.stringify(item)))
  return [...kept, ...edits.flatMap(({ value, removesItem }) => (removesItem ? [] : [value]))]
}

/** A settings file as text. Edits leave every other setting and comment as it is. */
export class SettingsText {
  readonly #file: string
  text: string

  constructor(file: string, text: string | null) {
    this.#file = file
    this.text = text ?? ''
  }

  get #isToml(): boolean {
    return this.#file.endsWith('.toml')
  }

  #refuse(line: number): never {
    throw new Refusal('error.settingsUnreadable', { path: this.#file, line })
  }

  get data(): unknown {
    if (this.#isToml) {
      try {
        return parseToml(this.text)
      } catch (error) {
        this.#refuse(error instanceof TomlError ? error.line : 1)
      }
    }
    const errors: ParseError[] = []
    const data: unknown =
      parseJson(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {}
    if (errors.length > 0 || !isTable(data))
      this.#refuse(this.text.slice(0, errors[0]?.offset ?? 0).split('\n').length)
    return data
  }

  /** The entry, or the user's adjusted version of it, as it stands in the file. */
  find({ kind, path, value }: Entry): unknown {
    const found = valueAt(this.data, path)
    if (kind === 'property') return found
    const isIt = (item: unknown): boolean =>
      isDeepStrictEqual(item, value) || (startsOurLauncher(value) && startsOurLauncher(item))
    return Array.isArray(found) ? found.find(isIt) : undefined
  }

  #editJson(path: JSONPath, value: unknown): void {
    const text = this.text.trim() ? this.text : '{}\n'
    // Only the line after the opening brace tells one step: any other may be nested.
    const indent = /^\uFEFF?\{[^\n"]*\n[\r\n]*([ \t]+)/m.exec(text)?.[1] ?? '  '
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
    // The library takes seconds to lay out thousands of lines, so it only places a marker for the value.
    const marker = `\0${text.length}`
    const marked = applyEdits(text, modify(text, path, marker, { formattingOptions }))
    const at = marked.indexOf(JSON.stringify(marker))
    const margin = /^[ \t]*/.exec(marked.slice(marked.lastIndexOf('\n', at) + 1, at))?.[0] ?? ''
    const lines = JSON.stringify(value, null, indent).split('\n')
    const laidOut = lines.join((text.includes('\r\n') ? '\r\n' : '\n') + margin)
    this.text = marked.replace(JSON.stringify(marker), () => laidOut)
  }

  add({ kind, path, value }: Entry): void {
    const { data } = this
    const fits = path.every((_, depth) => {
      const found = valueAt(data, path.slice(0, depth + 1))
      return found === undefined || (depth === path.length - 1 ? Array.isArray(found) : isTable(found))
    })
    if (!fits) throw new Refusal('error.settingsShape', { path: this.#file, key: path.join('.') })
    if (!this.#isToml) return this.#editJson(kind === 'item' ? [...path, -1] : path, value)

    const table = tomlOf(path.reduceRight((inner, key) => ({ [key]: inner }), value))
    const newline = this.text.includes('\r\n') ? '\r\n' : '\n'
    const separator = this.text === '' ? '' : this.text.endsWith('\n') ? '\n' : '\n\n'
    if (table.startsWith('[')) this.text += (separator + table).replaceAll('\n', newline)
    // At the end, a key would join the last table. Only a line such as `#:schema` must come before it.
    else this.text = this.text.replace(/^(?:#:.*\r?\n)*/, (head) => head + table.trim() + newline)
    // An inline table, for one, cannot be extended from below.
    try {
      parseToml(this.text)
    } catch {
      throw new Refusal('error.settingsShape', { path: this.#file, key: path.join('.') })
    }
  }

  #removeTomlTable(path: string[]): void {
    const header = new RegExp(
      String.raw`^\s*\[\s*${path.map((key) => `["']?${key}["']?`).join(String.raw`\s*\.\s*`)}\s*[.\]]`,
    )
    let inside = false
    const lines = this.text.split(/(?<=\n)/).filter((line) => {
      if (line.trimStart().startsWith('[')) inside = header.test(line)
      return !inside || line.trimStart().startsWith('#')
    })
    this.text = lines.join('').replace(/(\r?\n)\r?\n$/, '$1')
  }

  /** Makes many edits at once. All are in the table or list at `parent`. */
  change(parent: string[], edits: SettingEdit[]): void {
    const before = valueAt(this.data, parent)
    const isList = edits[0]?.kind === 'item'
    const refuse = (): never => {
      throw new Refusal('error.settingsShape', { path: this.#file, key: parent.join('.') })
    }
    if (before !== undefined && !(isList ? Array.isArray(before) : isTable(before))) refuse()
    const after = afterEdits(before, edits)
    if (JSON.stringify(before ?? (isList ? [] : {})) === JSON.stringify(after)) return
    try {
      if (this.#isToml) this.text = editedToml(this.text, parent, edits)
      else this.#changeJson(parent, before, after, edits)
    } catch {
      refuse()
    }
    // An inline table in TOML, for one, cannot be edited line by line.
    const result = valueAt(this.data, parent) ?? (isList ? [] : {})
    if (!isDeepStrictEqual(structuredClone(result), structuredClone(after))) refuse()
  }

  #changeJson(parent: string[], before: unknown, after: object, edits: SettingEdit[]): void {
    if (parent.length > 0 && !hasComments(this.text, parent)) {
      if (Object.keys(after).length > 0) return this.#editJson(parent, after)
      this.text = withoutValue(this.text, parent)
      const above = parent.slice(0, -1)
      if (above.length > 0 && holdsNothing(this.text, above)) this.text = withoutValue(this.text, above)
      return
    }
    // One by one is slow with thousands, but keeps the comments between them.
    const items: unknown[] = Array.isArray(before) ? [...before] : []
    for (const { kind, path, value, removesItem } of edits) {
      const index = items.findIndex((item) => isDeepStrictEqual(item, value))
      if (kind === 'property' && value === undefined) this.text = withoutValue(this.text, path)
      else if (kind === 'property') this.#editJson(path, value)
      else if (!removesItem && index < 0) this.#editJson([...path, -1], value)
      else if (removesItem && index >= 0) {
        this.text = withoutValue(this.text, [...path, index])
        items.splice(index, 1)
      }
    }
  }

  /** Also removes the lists and tables that this leaves empty, unless `original` had them. */
  remove(entry: Entry, original: unknown): void {
    const found = this.find(entry)
    const { kind, path } = entry
    const isOurs = kind === 'item' || (entry.plain ? found === entry.value : startsOurLauncher(found))
    if (found === undefined || entry.shared || !isOurs) return
    if (this.#isToml && entry.plain)
      return this.change(path.slice(0, -1), [{ file: this.#file, kind, path, value: undefined }])
    if (this.#isToml) return this.#removeTomlTable(path)

    const list = valueAt(this.data, path) as unknown[]
    const place: JSONPath =
      kind === 'item' ? [...path, list.findIndex((item) => isDeepStrictEqual(item, found))] : [...path]
    // The user may have put a hook of their own into our group.
    const handlers = valueAt(found, ['hooks'])
    if (Array.isArray(handlers) && handlers.length > 1)
      place.push('hooks', handlers.findIndex(startsOurLauncher))
    this.text = withoutValue(this.text, place)
    for (let depth = path.length; depth > 0; depth--) {
      const above = path.slice(0, depth)
      if (holdsNothing(this.text, above) && valueAt(original, above) === undefined)
        this.text = withoutValue(this.text, above)
    }
  }

  /** True if the entry is there, and starts the launcher exactly as we would write it. */
  isCurrent(entry: Entry): boolean {
    const found = this.find(entry)
    if (found === undefined || !startsOurLauncher(found)) return found !== undefined
    const start =
      valueAt(entry.value, ['args']) ??
      valueAt(entry.value, ['command']) ??
      valueAt((valueAt(entry.value, ['hooks']) as unknown[])[0], ['command'])
    return JSON.stringify(found).includes(JSON.stringify(start))
  }

  /** True if the entry is there and starts this `launcher`, not one from another place or machine. */
  hasWorking(entry: Entry, launcher: string): boolean {
    const found = this.find(entry)
    if (found === undefined || !startsOurLauncher(found)) return found !== undefined
    const text = JSON.stringify(found)
    const startsWith = (word: string): boolean => text.includes(JSON.stringify(word).slice(0, -1))
    return this.isCurrent(entry) || startsWith(launcher) || startsWith(shellQuoted(launcher))
  }

  /** Removes those of the entries that start a launcher of ours, whoever put them there. */
  removeLaunchers(entries: Entry[]): void {
    for (const entry of entries) if (startsOurLauncher(this.find(entry))) this.remove(entry, {})
  }
}
