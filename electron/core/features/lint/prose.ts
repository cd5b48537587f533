import type { OutlineLine } from '#shared/markdown.ts'
import { withoutListMarker } from '#shared/principles.ts'
import { withoutCode } from './references.ts'
import { fault, type Fault } from './rules.ts'

// A note left for later, not a sentence about such notes.
const LEFTOVER =
  /(?:^[\s>#*+\-\d.]*|<!--\s*|\[)(TODO|FIXME)(?:\s*$|\s*-->|\]| -)|(?<!["'“/]|(?:\/\/|\S #) )\b(TODO|FIXME)(?:\([^)]*\))?\**[:：]|^[\s>*+\-\d.]*(TODO|FIXME) (?!comments?|items?|lists?|markers?)\p{L}/u

const FORBIDS = String.raw`never|must not|must never|mustn't|do not|don't|永远不要|绝对不要|千万不要|绝不要?|禁止|严禁|切勿|不要|不得|不能|不可以?`
const DEMANDS = String.raw`always|must always|must|必须|务必|总是|始终|一定要|永远要?`
// Only at the start of a sentence: after "if" or "on Windows" an order holds for that case alone.
const ORDER = new RegExp(`^(?:you (?:should )?|你|请)?(?:(${FORBIDS})|${DEMANDS})(?![a-z])\\s*(.+)`)
const HAS_ORDER = new RegExp(`${FORBIDS}|${DEMANDS}`, 'i')
const IS_SAMPLE = /[❌✗✘🚫|]|^\s*>/u

function* ordersIn(line: string): Generator<{ action: string; forbids: boolean }> {
  const plain = withoutListMarker(line.trim()).replaceAll(/[*_`]/g, '').replaceAll('’', "'").toLowerCase()
  for (const sentence of plain.split(/[.!;](?:\s+|$)|[。！；]/)) {
    const [, forbids, action = ''] = ORDER.exec(sentence.trim()) ?? []
    // "Never do this:" points at what follows, and says nothing itself.
    const isComplete =
      /\S\s+\S|\p{sc=Han}{3}/u.test(action) && !/[:：]$|\b(?:this|these|it|them)$/.test(action)
    if (isComplete)
      yield { action: action.replaceAll(/\b(?:the|an?)\b|\s/g, ''), forbids: forbids !== undefined }
  }
}

/** Leftover notes, and an action that one sentence demands and another forbids. */
export function proseFaults(lines: OutlineLine[]): Fault[] {
  const faults: Fault[] = []
  const orders = new Map<string, { line: number; forbids: boolean }>()
  let inComment = false
  for (const [index, { text, literal }] of lines.entries()) {
    const line = index + 1
    inComment = literal && (inComment || (!lines[index - 1]?.literal && /^\s*<!--/.test(text)))
    const isOwnWords = !literal || inComment || text.startsWith('description:')
    if (isOwnWords && /TODO|FIXME/.test(text)) {
      const marker = LEFTOVER.exec(withoutCode(text).replace(/^description:/, ''))
        ?.slice(1)
        .find(Boolean)
      if (marker) faults.push(fault('todo', line, 'lint.todo', { marker }))
    }
    if (text.includes('-->')) inComment = false
    if (literal || !HAS_ORDER.test(text) || IS_SAMPLE.test(text)) continue
    for (const { action, forbids } of ordersIn(text)) {
      const earlier = orders.get(action)
      if (!earlier) orders.set(action, { line, forbids })
      else if (earlier.forbids !== forbids)
        faults.push(fault('contradiction', line, 'lint.contradiction', { line: earlier.line }))
    }
  }
  return faults
}
