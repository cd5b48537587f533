import { parse } from 'unbash'
import { closesFence, type OutlineLine } from '#shared/markdown.ts'
import { fault, type Fault } from './rules.ts'

const FENCE = /^\s*(`{3,}|~{3,})\s*([\w-]*)/
/** For a page. Deeply nested shell is slow to parse. */
const MAX_CHECKED_CHARACTERS = 50_000
const SHELLS = new Set(['bash', 'sh', 'shell'])
// `<file>` and `[options]` are blanks to fill in, not redirections or tests.
const PLACEHOLDER = /(?<!<)<(?![\s(&<])[^<>\n]{1,120}>|(?<=\s)\[(?![\s[])[^[\]\n"'`]{1,120}\]/g
// Transcripts, excerpts, templates, Bats tests and PowerShell calls are labelled bash, but are not.
const NOT_A_SCRIPT = /^[ \t]*(?:[$%>❯&] |@test |\.{3}[ \t]*$)|\{\{|\{%/m

function blockFault(block: string[], firstLine: number, indent: number): Fault | undefined {
  const margin = new RegExp(`^ {0,${indent}}`)
  const source = block.map((line) => line.replace(margin, '')).join('\n')
  if (!parse(source).errors?.length || NOT_A_SCRIPT.test(source)) return undefined
  const filled = source.replaceAll(PLACEHOLDER, 'x')
  const [error] = parse(filled).errors ?? []
  if (!error) return undefined
  const line = firstLine + filled.slice(0, error.pos).split('\n').length - 1
  return fault('shell-syntax', line, 'lint.shellSyntax', { cause: error.message })
}

/** The first syntax error of each shell block. The blocks are parsed in this process, and never run. */
export function shellFaults(lines: OutlineLine[]): Fault[] {
  const faults: Fault[] = []
  let checked = 0
  for (let index = 0; index < lines.length; index++) {
    const opening = lines[index]?.literal && FENCE.exec(lines[index]?.text ?? '')
    if (!opening) continue
    const [whole, fence = '', language = ''] = opening
    const first = ++index
    while (lines[index]?.literal && !closesFence(lines[index]?.text ?? '', fence)) index++
    if (!SHELLS.has(language.toLowerCase())) continue
    const block = lines.slice(first, index).map(({ text }) => text)
    checked += block.join('\n').length
    if (checked > MAX_CHECKED_CHARACTERS) break
    const found = blockFault(block, first + 1, whole.indexOf(fence))
    if (found) faults.push(found)
  }
  return faults
}
