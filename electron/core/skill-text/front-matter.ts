import matter from 'gray-matter'
import { parseDocument } from 'yaml'
import { message, type MessageCode } from '#shared/messages.ts'
import type { Finding } from '#shared/model/skill.ts'

export interface FrontMatter {
  /** Top-level values as they were typed: `1.10` stays `1.10`. Nested ones are `metadata.version` and so on. */
  fields: Map<string, string>
  body: string
  findings: Finding[]
}

const MAX_YAML_CHARACTERS = 100_000
const FIELD = /^([\w-]+)[ \t]*([:：])([ \t\u3000]*)(.*)$/
// A line that YAML reads exactly as it stands. Most front matter is only this, and skips the slow parser.
const PLAIN_FIELD = /^[\w-]+: +(?:[\p{L}\p{N}](?:[^:#\t]|:(?=\S))*|"[^"\\]*" *)$/u

const findingAt = (line: number, code: MessageCode): Finding => ({ line, said: message(code) })

const unquoted = (value: string): string => /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value

/** One field a line, the way a person meant it and lenient clients read it. */
function readLines(lines: string[]): Map<string, string> {
  const fields = new Map<string, string>()
  let key: string | undefined
  for (const line of lines) {
    const field = FIELD.exec(line)
    if (field?.[1]) fields.set((key = field[1]), (field[4] ?? '').trim().replace(/^[>|][+-]?$/, ''))
    else if (key && /^\s+\S/.test(line)) fields.set(key, `${fields.get(key)} ${line.trim()}`.trim())
  }
  return new Map(fields.entries().map(([name, value]) => [name, unquoted(value).trim()]))
}

function flatten(value: unknown, prefix = '', into = new Map<string, string>()): Map<string, string> {
  if (!(value instanceof Map)) return into
  for (const [key, inner] of value) {
    if (typeof inner === 'string') into.set(`${prefix}${String(key)}`, inner.trim())
    else if (!prefix) flatten(inner, `${String(key)}.`, into)
  }
  return into
}

function typingSlip(lines: string[], firstLine: number): Finding | undefined {
  for (const [index, line] of lines.entries()) {
    const [, , colon, space, value] = FIELD.exec(line) ?? []
    if (colon === '：') return findingAt(firstLine + index, 'finding.wideColon')
    if (value && !space) return findingAt(firstLine + index, 'finding.noSpace')
  }
  return undefined
}

function readFields(lines: string[], firstLine: number): Pick<FrontMatter, 'fields' | 'findings'> {
  const typed = readLines(lines)
  const filled = lines.filter((line) => line.trim())
  if (typed.size === filled.length && filled.every((line) => line.length < 5000 && PLAIN_FIELD.test(line))) {
    return { fields: typed, findings: [] }
  }

  const source = lines.join('\n')
  let errorLine = firstLine
  if (source.length <= MAX_YAML_CHARACTERS) {
    const document = parseDocument(source, { schema: 'failsafe', prettyErrors: false })
    errorLine += source.slice(0, document.errors[0]?.pos[0] ?? 0).split('\n').length - 1
    try {
      const value: unknown = document.errors.length === 0 ? document.toJS({ mapAsMap: true }) : undefined
      // A value such as `[beta] Drafts replies` is text to its author, whatever YAML makes of it.
      if (value instanceof Map) return { fields: new Map([...typed, ...flatten(value)]), findings: [] }
    } catch {
      // An alias that is unknown or expands without bound: reported below, like any other YAML fault.
    }
  }
  return {
    fields: typed,
    findings: [typingSlip(lines, firstLine) ?? findingAt(errorLine, 'finding.notStrictYaml')],
  }
}

const neverParse = (): object => ({})

/**
 * gray-matter only splits the text. Left to itself it would run `---js` front matter, cache failures and
 * turn versions into numbers, so it gets no working engine, and only a block that opens as YAML.
 */
function split(text: string): { block: string; body: string } {
  const parts = matter(text, { engines: { yaml: neverParse, js: neverParse, javascript: neverParse } })
  return { block: parts.matter, body: parts.content }
}

export function readFrontMatter(text: string): FrontMatter {
  const opening = /^(\s*)---([^\n-].*)?\r?\n/.exec(text)
  if (!opening) return { fields: new Map(), body: text, findings: [findingAt(1, 'finding.noFrontMatter')] }

  const openingLine = (opening[1] ?? '').split('\n').length
  const rest = text.slice(opening[0].length)
  const findings = opening[1] ? [findingAt(1, 'finding.notOnFirstLine')] : []
  let { block, body } = split(`---\n${rest}`)

  // Without a closing line the block runs to the end of the file, or to a rule somewhere in the body.
  const blankBeforeProse = /\n\r?\n(?=#+ .*\r?\n\r?\n(?![\w-]+:)|\p{L}[^:：\n]*(?:\n|$))/u.exec(block)
  if (block.length > rest.length || blankBeforeProse) {
    const end = /\n\r?\n/.exec(rest)?.index ?? rest.length
    ;[block, body] = [`\n${rest.slice(0, end)}`, rest.slice(end)]
    findings.push(findingAt(openingLine, 'finding.notClosed'))
  }

  if (!/^(ya?ml)?$/i.test(opening[2]?.trim() ?? '')) {
    return { fields: new Map(), body, findings: [...findings, findingAt(openingLine, 'finding.notYaml')] }
  }
  const lines = block.split('\n').map((line) => line.replace(/\r$/, ''))
  if (lines.every((line) => !line.trim())) return { fields: new Map(), body, findings }
  const read = readFields(lines.slice(1), openingLine + 1)
  return { fields: read.fields, body, findings: [...findings, ...read.findings] }
}
