import type { OutlineLine } from '#shared/markdown.ts'
import { withoutListMarker } from '#shared/principles.ts'
import { withoutCode } from './references.ts'
import { fault, type Fault } from './rules.ts'

// A note left for later, not a sentence about such notes.
const LEFTOVER =
  /(?:^[\s>#*+\-\d.]*|<!--\s*|\[)(TODO|FIXME)(?:\s*$|\s*-->|\]| -)|(?<!["'“/]|(?:\/\/|\S #) )\b(TODO|FIXME)(?:\([^)]*\))?\**[:：]|^[\s>*+\-\d.]*(TODO|FIXME) (?!comments?|items?|lists?|markers?)\p{L}/u

const FORBIDS = String.raw`never|must not|must never|mustn't|do not|don't`
const DEMANDS = String.raw`always|must always|must`
// Only at the start of a sentence: after "if" or "on Windows" an order holds for that case alone.
const ORDER = new RegExp(`^(?:you (?:should )?)?(?:(${FORBIDS})|${DEMANDS})(?![a-z])\\s*(.+)`)
const FORBIDS_ZH =
  '(?:永远|绝对?|千万|一定|务必|始终)?(?:禁止|严禁|切勿|请勿|不要|不得|不能|不准|不允许|不应该?|不可以?)|绝不'
const DEMANDS_ZH = '(?:必须|务必|总是|始终|一定要|永远要?)+要?'
const ORDER_ZH = new RegExp(`^(.*?)(?:(${FORBIDS_ZH})|${DEMANDS_ZH})(.+)`)
const CONDITION_ZH = /^(?:如果|若|假如|当|在|对于|只有|仅|除)|(?:时|时候|前|后|的话|下|中|上)$|[:：]$/
/** Quicker than the patterns above, each of whose orders it must let through. */
const HAS_ORDER = /never|must|do not|don't|always|[禁勿必总始永绝]|不[要得能准允应可]|一定/i
const IS_SAMPLE = /[❌✗✘🚫|]|^\s*>/u

const MAX_SENTENCE = 500

interface Order {
  /** What is ordered, with whatever limits the order. */
  action: string
  forbids: boolean
}

/** Chinese puts the subject and the condition before the order, and joins several orders with commas. */
function* chineseOrdersIn(sentence: string): Generator<Order> {
  if (sentence.length > MAX_SENTENCE || /除非|除了|除外|[:：]$/.test(sentence)) return
  let condition = ''
  for (const clause of sentence.replace(/^(?:注意|重要|警告|规则|提示)[:：]/, '').split(/[，,]|(?<=[:：])/)) {
    const [, before = '', forbids, rest] = ORDER_ZH.exec(clause.trim()) ?? []
    if (!rest) {
      if (CONDITION_ZH.test(clause.trim())) condition += clause
      continue
    }
    const subject = before.replace(/^(?:但是?|而且?|并且|同时|另外)?[你您]?请?/, '').replace(/[都也还]$/, '')
    const action = rest.replace(/[（(][^（(]*[)）]$/, '').trim()
    if (action.length > 1 && !/[这那](?:样|么)|它/.test(action) && (condition + subject + action).length > 2)
      yield {
        action: (condition + subject + action).replaceAll(
          /\s|在|的|之(?=[前后])|[使采](?=用)|先|[了吧]$/g,
          '',
        ),
        forbids: forbids !== undefined,
      }
    // What follows is about the same thing.
    condition += subject
  }
}

function* ordersIn(line: string): Generator<Order> {
  const plain = withoutListMarker(line.trim()).replaceAll(/[*_`]/g, '').replaceAll('’', "'").toLowerCase()
  for (const sentence of plain.split(/[.!;](?:\s+|$)|[。！；]/)) {
    const [, forbids, action = ''] = ORDER.exec(sentence.trim()) ?? []
    // "Never do this:" points at what follows, and says nothing itself.
    if (/\S\s+\S|\p{sc=Han}{3}/u.test(action) && !/[:：]$|\b(?:this|these|it|them)$/.test(action))
      yield { action: action.replaceAll(/\b(?:the|an?)\b|\s/g, ''), forbids: forbids !== undefined }
    else if (/\p{sc=Han}/u.test(sentence)) yield* chineseOrdersIn(sentence.trim())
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
