import { fold } from '#shared/fold.ts'
import { message, type Message } from '#shared/messages.ts'
import { OFFER_FROM, type Manifest, type Values } from '#shared/model/runnable.ts'
import { compilePattern, escapePattern } from '#core/foundation/disk/patterns.ts'
import { checkInputs } from '#core/kernel/manifests/inputs.ts'
import { argumentsIn, KEYWORD_MARK, namesMachine, withKeywordsMarked } from './arguments.ts'
import { inputFrom } from './captures.ts'
import { phrasingOf, signsIn, withPlainCharacters, type Phrasing, type Sign } from './phrasing.ts'

/** Keywords, and patterns that match only a part, are looked for this far into a text. */
const SEARCHED_CHARACTERS = 2000
/** Chinese has no spaces, so `\S+` takes "web-1失败" for one word. */
const RUN_ON = /^[!-~]+[\u3400-\u9fff]/
/** "查库存太慢" remarks on the lookup, and looks nothing up. */
const REMARK = /^(?:[很不没挺又还的]|[太好真][慢卡难差久]|失败|[报出]错|功能)/
/** These say what kind of thing is meant, and not which one. */
const KIND_OF_MACHINE = /^(?:电脑|手机|系统|机器|主机|服务器?|设备|路由器|笔记本|虚拟机|容器)$/
const CHINESE = /[\u3400-\u9fff]/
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

export function keywordIn(
  { folded }: Request,
  { trigger: { keywords, mode } }: Manifest,
): string | undefined {
  const isThere = (keyword: string): boolean => placeOf(keyword, folded) >= 0
  return mode === 'all' && !keywords.every(isThere) ? undefined : keywords.find(isThere)
}

interface Hit {
  confidence: number
  reason: Message
  groups?: Record<string, string>
  /** The groups that were left out, because they may hold the rest of the sentence. */
  unsure?: string[]
  /** The arguments beside a keyword. They are guessed, so the skill is offered at most, whatever its threshold. */
  found?: Record<string, string>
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

const isOneWord = (text: string): boolean =>
  [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(text)].length === 1

/** The groups that are meant for one word, and for want of spaces have taken Chinese words around it. */
function runOnGroups(
  { inputs }: Manifest,
  source: string,
  { groups = {}, indices, input: text }: RegExpExecArray,
): string[] {
  return Object.keys(groups).filter((name) => {
    const [value = '', [from, to] = [0, 0]] = [groups[name], indices?.groups?.[name]]
    if (!CHINESE.test(value) || /^["'`“「]/.test(value)) return false
    const input = inputs.find((each) => each.name === name)
    if (input?.enum) return !input.enum.some((each) => fold(String(each)) === fold(value))
    const isMachine = namesMachine(name)
    if (!isMachine && !/^(?:\\S|\[\^\\s[^\]]*\])[+*]/.test(source.split(`(?<${name}>`)[1] ?? '')) return false
    if (RUN_ON.test(value)) return true
    // The pattern's own words on both sides say where it ends.
    if (from > 0 && to < text.length) return false
    const isSetApart = /[\s:：]/.test(text.charAt(from > 0 ? from - 1 : to))
    if (signsIn(value).some(({ kind }) => kind === 'wondering' || kind === 'told')) return true
    if (isMachine && (KIND_OF_MACHINE.test(value) || REMARK.test(value))) return true
    return !isSetApart && (isMachine || REMARK.test(value) || !isOneWord(value))
  })
}

function patternHits(request: Request, manifest: Manifest, pattern: string): Hit[] {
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
    if (!documentAt && runOnGroups(manifest, source, match).length > 0) return []
    const mention = mentionWithin(request, whole, match, documentAt)
    return [{ confidence: 0.95, reason: message('route.wholePattern', { pattern }), groups, mention }]
  })
  const part = hits.length > 0 ? null : new RegExp(source, `${anyCase}d`).exec(request.head)
  if (!part?.[0]) return hits
  // An argument that reaches the end of what was searched may be cut short.
  const isCut = part.index + part[0].length === SEARCHED_CHARACTERS
  const unsure = runOnGroups(manifest, source, part)
  const sure = Object.entries(isCut ? {} : (part.groups ?? {})).filter(([name]) => !unsure.includes(name))
  return [
    {
      confidence: 0.5 + (0.2 * part[0].length) / request.head.length,
      reason: message('route.partPattern', { pattern }),
      groups: Object.fromEntries(sure),
      unsure,
      mention: mentionAround(request, part.index),
    },
  ]
}

/** A keyword says what a text is about, and not what it asks for. So it runs a skill only when it is the whole request. */
function keywordHit(request: Request, manifest: Manifest, keyword: string): Hit {
  const { keywords, mode } = manifest.trigger
  const phrases = mode === 'all' ? [keywords.join(' '), keywords.join('')] : keywords
  const whole = phrases.find((each) =>
    request.forms.some((form) => form.length === each.length && fold(form) === fold(each)),
  )
  if (whole !== undefined) {
    const isAsked = request.isQuestion && !signsIn(whole).some(({ kind }) => kind === 'question')
    const reason = message('route.wholeKeyword', { keyword: whole })
    return { confidence: 0.9, reason, mention: isAsked ? 'question' : undefined }
  }

  const text = withPlainCharacters(request.head)
  const marked = withKeywordsMarked(text, keywords)
  // The 了 of the keyword 卡死了 tells of nothing, and the "not" of "not responding" forbids nothing.
  const signs = signsIn(text).filter(({ start, end }) =>
    marked.slice(start, end).replaceAll(KEYWORD_MARK, ''),
  )
  // "It hangs, but do not reboot it" is decided by its last keyword.
  const last = marked.lastIndexOf(KEYWORD_MARK)
  const mention = mentionAround(
    { ...request, head: text, signs },
    last < 0 ? placeOf(keyword, request.folded) : last,
  )
  const found = argumentsIn(marked, manifest)
  const names = Object.keys(found).join(', ')
  if (!names) {
    const confidence = OFFER_FROM + (0.1 * keyword.length) / request.head.length
    return { confidence, reason: message('route.keyword', { keyword }), mention }
  }
  return { confidence: 0.65, reason: message('route.withArguments', { keyword, names }), found, mention }
}

function fitOfHit(manifest: Manifest, hit: Hit): Fit {
  const { confidence, reason, groups, found, mention } = hit
  const input = inputFrom(manifest, groups ?? found)
  const checked = checkInputs(manifest, input)
  const expected = manifest.inputs.filter((each) => each.expected).map(({ name }) => name)
  const unsure = hit.unsure?.length ? hit.unsure : Object.keys(input).length === 0 ? expected : []
  const problems = 'problem' in checked ? [checked.problem] : []
  if (problems.length === 0 && unsure.length > 0)
    problems.push(message('route.unsure', { names: unsure.join(', ') }))
  const byPattern = groups !== undefined
  let most = problems.length > 0 ? 0.6 : 1
  if (mention === 'negated') most = 0.2
  else if (mention && (found || (byPattern && problems.length === 0))) most = 0.45
  else if (mention) most = mention === 'question' ? OFFER_FROM : 0.3
  return {
    confidence: Math.round(Math.min(confidence, most) * 100) / 100,
    input,
    reasons: [reason, ...(mention ? [message(`route.mention.${mention}`)] : []), ...problems],
    byPattern,
    isComplete: !mention && !found && problems.length === 0,
  }
}

/** How well a skill's trigger fits. It runs the skill's own patterns, so call it under a time limit. */
export function fitOf(request: Request, manifest: Manifest): Fit | undefined {
  const keyword = keywordIn(request, manifest)
  const hits = manifest.trigger.patterns.flatMap((pattern) => patternHits(request, manifest, pattern))
  const runs = (fit: Fit): boolean => fit.isComplete && fit.confidence >= manifest.trigger.threshold
  const agreeing = (hit: Hit): Hit =>
    keyword !== undefined && hit.confidence > 0.9 ? { ...hit, confidence: 1 } : hit
  return [...hits.map(agreeing), ...(keyword === undefined ? [] : [keywordHit(request, manifest, keyword)])]
    .map((hit) => fitOfHit(manifest, hit))
    .toSorted((a, b) => Number(runs(b)) - Number(runs(a)) || b.confidence - a.confidence)[0]
}
