import { parse } from 'unbash'
import type { OutlineLine } from '#shared/markdown.ts'
import { fault, type Fault } from './rules.ts'

const FENCE = /^\s*(`{3,}|~{3,})\s*([\w-]*)/
const SHELLS = new Set(['bash', 'sh', 'shell'])
// `<file>` and `[options]` are blanks to fill in, not redirections or tests.
const PLACEHOLDER = /(?<!<)<(?![\s(&<])[^<>\n]{1,120}>|(?<=\s)\[(?![\s[])[^[\]\n"'`]{1,120}\]/g
// Transcripts, excerpts, templates, Bats tests and PowerShell calls are labelled bash, but are not.
const NOT_A_SCRIPT = /^\s*(?:[$%>❯&] |@test |\.{3}\s*$)|\{\{|\{%/m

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
  for (let index = 0; index < lines.length; index++) {
    const opening = lines[index]?.literal && FENCE.exec(lines[index]?.text ?? '')
    if (!opening) continue
    const [whole, fence = '', language = ''] = opening
    const closes = new RegExp(`^\\s*${fence}+\\s*$`)
    const first = ++index
    while (lines[index]?.literal && !closes.test(lines[index]?.text ?? '')) index++
    if (!SHELLS.has(language.toLowerCase())) continue
    const block = lines.slice(first, index).map(({ text }) => text)
    const found = blockFault(block, first + 1, whole.indexOf(fence))
    if (found) faults.push(found)
  }
  return faults
}
