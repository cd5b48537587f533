import { fold } from '#shared/fold.ts'
import { message, type Message } from '#shared/messages.ts'
import { OFFER_FROM, type Manifest, type Values } from '#shared/model/runnable.ts'
import { compilePattern, escapePattern } from '#core/foundation/disk/patterns.ts'
import { checkInputs } from '#core/kernel/manifests/inputs.ts'
import { inputFrom } from './captures.ts'
import { phrasingOf, signsIn, type Phrasing, type Sign } from './phrasing.ts'

/** Keywords, and patterns that match only a part, are looked for this far into a text. */
const SEARCHED_CHARACTERS = 2000
/** Chinese has no spaces, so `\S+` takes "web-1失败" for one word. */
const RUN_ON = /^[!-~]+[\u3400-\u9fff]/
const SEVERAL_SENTENCES = /\n|[.!?] +\S|[。！？]./
/** A `.*` at either end of a pattern matches any words, so those must not count as matched. */
const ANYTHING_AROUND = /^\^?\.\*\??|(?<!\\)\.\*\??\$?$/g

export interface Request extends Phrasing {
  head: string
  folded: string
  signs: Sign[]
}

export interface Fit {
  confidence: number
  input: Values
  reasons: Message[]
  byPattern: boolean
  /** It is a request, with every argument. Otherwise the skill never runs, whatever its threshold. */
  isComplete: boolean
}

export function requestOf(text: string): Request {
  const phrasing = phrasingOf(text.trim())
  const head = (phrasing.forms[0] ?? '').slice(0, SEARCHED_CHARACTERS)
  return { ...phrasing, head, folded: fold(head), signs: signsIn(head) }
}

/** Where the keyword stands as a word of its own, or -1. */
function placeOf(keyword: string, folded: string): number {
  const word = fold(keyword)
  if (!word || !folded.includes(word)) return -1
  return folded.search(
    `${/^\w/.test(word) ? '\\b' : ''}${escapePattern(word)}${/\w$/.test(word) ? '\\b' : ''}`,
  )
}

export const keywordIn = ({ folded }: Request, { trigger }: Manifest): string | undefined =>
  trigger.keywords.find((keyword) => placeOf(keyword, folded) >= 0)

interface Hit {
  confidence: number
  reason: Message
  groups?: Record<string, string>
  mention: Sign['kind'] | undefined
}

/** What makes a text a mention, when the skill's words are only a part of it that begins at `start`. */
function mentionAround({ head, signs, isQuestion }: Request, start: number): Hit['mention'] {
  // "It is not answering, reboot it" negates something else.
  const applies = ({ kind, end }: Sign): boolean =>
    kind !== 'negated' || (end <= start && !/[,;，；。]|\. /.test(head.slice(end, start)))
  return signs.find(applies)?.kind ?? (isQuestion ? 'question' : undefined)
}

/** The same when the pattern matches it all. Words that the pattern itself spells out do not count, since the skill expects them. */
function mentionWithin(
  request: Request,
  whole: RegExp,
  match: RegExpExecArray,
  documentAt?: number,
): Hit['mention'] {
  const form = match.input
  const spans = Object.values(match.indices?.groups ?? {}).filter(Boolean)
  const isSpelled = ({ start, end }: Sign): boolean =>
    !whole.test(form.slice(0, start) + 'x'.repeat(end - start) + form.slice(end))
  // An argument may say anything, unless it could be the start or the end of the sentence around the request.
  const isInArgument = ({ kind, start, end }: Sign): boolean =>
    spans.some(([from, to]) => from <= start && end <= to && from > 0) &&
    !(kind === 'question' && end === form.length && !form.includes('\n'))
  const own = form.slice(0, Math.min(documentAt ?? Infinity, SEARCHED_CHARACTERS))
  const signs = signsIn(own).filter((sign) => !isInArgument(sign))
  const stray = signs.find((sign) => !isSpelled(sign))
  const asksItself = signs.some(({ kind }) => kind === 'question' || kind === 'wondering')
  return stray?.kind ?? (request.isQuestion && !asksItself && !documentAt ? 'question' : undefined)
}

/** Where the request's own words end, if a colon then hands over the rest as a document of several lines or sentences. */
function documentIn(
  { forms: [plain = ''] }: Request,
  { input, indices }: RegExpExecArray,
): number | undefined {
  const [from] = Object.values(indices?.groups ?? {}).find((span) => span?.[1] === input.length) ?? []
  const words = input.slice(0, from ?? 0).trimEnd()
  const isDocument = /[:：]$/.test(words) && SEVERAL_SENTENCES.test(plain.slice(words.length))
  return isDocument ? words.length : undefined
}

function patternHits(request: Request, pattern: string): Hit[] {
  const { source: written, flags } = compilePattern(pattern)
  const source = written.replaceAll(ANYTHING_AROUND, '')
  const anyCase = flags.includes('i') ? flags : `${flags}i`
  // Unlike ^ and $, these mean the ends of the text under any flags.
  const whole = new RegExp(`(?<![\\s\\S])(?:${source})(?![\\s\\S])`, `${anyCase}d`)
  const typed = whole.exec(request.body)
  const documentAt = typed ? documentIn(request, typed) : undefined
  // A pasted document keeps its last words and punctuation.
  const hits = (documentAt ? [request.body] : request.forms).flatMap((form): Hit[] => {
    const match = form === request.body ? typed : whole.exec(form)
    if (!match) return []
    const { groups = {} } = match
    if (source.includes('\\S+') && Object.values(groups).some((text) => RUN_ON.test(text))) return []
    const mention = mentionWithin(request, whole, match, documentAt)
    return [{ confidence: 0.95, reason: message('route.wholePattern', { pattern }), groups, mention }]
  })
  const part = hits.length > 0 ? null : new RegExp(source, anyCase).exec(request.head)
  if (!part?.[0]) return hits
  // An argument that reaches the end of what was searched may be cut short.
  const isCut = part.index + part[0].length === SEARCHED_CHARACTERS
  return [
    {
      confidence: 0.5 + (0.2 * part[0].length) / request.head.length,
      reason: message('route.partPattern', { pattern }),
      groups: isCut ? {} : (part.groups ?? {}),
      mention: mentionAround(request, part.index),
    },
  ]
}

function keywordHit(request: Request, { trigger }: Manifest, found: string): Hit {
  const whole = trigger.keywords.find((each) =>
    request.forms.some((form) => form.length === each.length && fold(form) === fold(each)),
  )
  if (whole === undefined) {
    return {
      confidence: OFFER_FROM + (0.1 * found.length) / request.head.length,
      reason: message('route.keyword', { keyword: found }),
      mention: mentionAround(request, placeOf(found, request.folded)),
    }
  }
  const asksItself = signsIn(whole).some(({ kind }) => kind === 'question')
  return {
    confidence: 0.9,
    reason: message('route.wholeKeyword', { keyword: whole }),
    mention: request.isQuestion && !asksItself ? 'question' : undefined,
  }
}

function fitOfHit(manifest: Manifest, { confidence, reason, groups, mention }: Hit): Fit {
  const input = inputFrom(manifest, groups)
  const checked = checkInputs(manifest, input)
  const problems = 'problem' in checked ? [checked.problem] : []
  const byPattern = groups !== undefined
  let most = problems.length > 0 ? 0.6 : 1
  if (mention === 'negated') most = 0.2
  else if (mention && byPattern && problems.length === 0) most = 0.45
  else if (mention) most = mention === 'question' ? OFFER_FROM : 0.3
  return {
    confidence: Math.round(Math.min(confidence, most) * 100) / 100,
    input,
    reasons: [reason, ...(mention ? [message(`route.mention.${mention}`)] : []), ...problems],
    byPattern,
    isComplete: !mention && problems.length === 0,
  }
}

/** How well a skill's trigger fits. It runs the skill's own patterns, so call it under a time limit. */
export function fitOf(request: Request, manifest: Manifest): Fit | undefined {
  const keyword = keywordIn(request, manifest)
  const hits = manifest.trigger.patterns.flatMap((pattern) => patternHits(request, pattern))
  const agreeing = (hit: Hit): Hit =>
    keyword !== undefined && hit.confidence > 0.9 ? { ...hit, confidence: 1 } : hit
  return [...hits.map(agreeing), ...(keyword === undefined ? [] : [keywordHit(request, manifest, keyword)])]
    .map((hit) => fitOfHit(manifest, hit))
    .toSorted((a, b) => b.confidence - a.confidence)[0]
}
