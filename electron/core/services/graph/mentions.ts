import { fold } from '#shared/fold.ts'
import { outline } from '#shared/markdown.ts'
import type { DependencyKind } from '#shared/model/graph.ts'
import { declaredNames, frontMatterOf } from './declarations.ts'

/** Raise it with any change to what `findMentions` returns: stored results are then read afresh. */
export const MENTIONS_VERSION = 1

/**
 * - `sure`: it means a skill, if there is one of that name.
 * - `beside`: an everyday word, which means a skill only beside a sure mention in its line.
 * - `ending`, `starting`: Chinese, which has no spaces. The name is the end or the start of this run of characters.
 */
type Certainty = 'sure' | 'beside' | 'ending' | 'starting'

/** Something that may be a skill's name. It does not depend on which skills there are, so it can be stored. */
export type Mention = [name: string, kind: DependencyKind, line: number, certainty: Certainty, column: number]

const MAX_LINE = 4000
const CONTEXT_LENGTH = 80

const WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\d]+(?:[-_][\p{sc=Latin}\p{sc=Cyrillic}\d]+)*/gu
const PHRASE = /(?<=[`"“「『《【]|\*\*|\[)[\p{L}\p{N}][\p{L}\p{N} ._-]{1,60}(?=[`"”」』》】\]]|\*\*)/gu
const CHINESE_RUN = /\p{sc=Han}[\p{L}\p{N}_-]*/gu
const HAS_CHINESE = /\p{sc=Han}/u
/** A line with none of these has no mention, and most have none. */
const MAY_MENTION = /\w[-_:]\w|[`/@「『《【“]|\*\*|skill|技能|调用|\bsee /i
/** Outside a list of skills, a line with none of these has nothing firmer than `beside`. */
const MAY_BE_SURE =
  /[-_](?<=[^\s|:-].)[-_]*[^\s|]|skill|works well|\.\.\/|powers:|\/(?<![^\s`*("“，：]\/)|[\u2e80-\uffff]/i
const CODE_MAY_MENTION = /skill|技能|\.\.\/|(?:[$@]|\w:)[a-z]+-/i
const ABOUT_A_SERVER = /\b(?:API|URLs?|GET|POST|PUT|DELETE|[Ee]ndpoints?|[Rr]outes?|pages?)\b|接口|路由|页面/

const SKILL_LIST =
  /\b(?:related|other|companion|complementary|required|sub|sibling|available)[- ]skills?\b|\bskills? (?:used|integration)|works well with|相关技能|关联技能|依赖技能|配合.{0,4}技能/i
const NEEDS = /\b(?:required|requires|depends on|dependencies|prerequisites?)\b|依赖|前置|必需/i
const ORDER =
  /(?:\b(?:us(?:e|es|ing)|run(?:s|ning)?|invok(?:e|es|ing)|call(?:s|ing)?|load|read|follow|apply|via|dispatch|activate|execute|requires?|depends on|(?:delegates?|hands?(?: it)?[ -]off|hand|route|pass(?:es)?(?: it)?) to|(?:output|results?|data) (?:of|from))(?: the)?(?: skill)?|(?:调用|使用|运行|执行|加载|读取|阅读|通过|交给|依赖|用)(?:技能)?)[\s:：`*"'“「『《【[(/$@]*(?:[\w-]+:)?$/i
const NEGATION = /\b(?:not|never|don['’]t|instead)\b|不要|不用|无需|禁止|改用|而非|而不是/i
const TAKES_OUTPUT =
  /^[`*]*(?: skill)?(?:['’]s)? (?:outputs?|returns|produces)\b|^[`*」\s]*(?:技能)?\s*的?(?:输出|返回)/i

interface Spot {
  name: string
  before: string
  after: string
  /** The line is in a list of skills, as under "Related skills". */
  inList: boolean
  saysSkill: boolean
  inCode: boolean
}

/** Sample code says `../api/client` too, so an everyday word must lead to something that skills have. */
export const leadsIntoSkill = (name: string, rest: string): boolean =>
  (/^[a-z]+$/i.test(name)
    ? /^\/(?:(?:scripts|references|templates|assets)\/|[\w.-]+\.(?:md|py|sh)\b)/
    : /^\/[\w.]/
  ).test(rest)

const isInvocation = ({ name, before, after }: Spot): boolean =>
  (/skill/i.test(before) &&
    /(?:\bSkill\(\s*(?:skill\s*[:=]\s*)?|\bskill["']?\s*[:=]\s*(?=["']))["']?(?:[\w-]+:)?$/.test(before)) ||
  (before.endsWith('/') && /^\/SKILL\.md/i.test(after)) ||
  (/(?:^|[^./])\.\.\/$|\bskills\/$/.test(before) && leadsIntoSkill(name, after))

/** `/name` in Claude Code, `$name` in Codex, `@name` and `plugin:name` elsewhere. */
const hasCallPrefix = ({ before, after }: Spot): boolean =>
  // The pattern is tried from every place in `before`, and the last character mostly settles it.
  /[/$@:]$/.test(before) &&
  /(?:^|[\s`*("“，：])(?:[/$@]|@?\[?skills\/|[a-z][\w-]+:)$/.test(before) &&
  !/^[/:=]|^\.\w/.test(after)

const isMarked = ({ before, after }: Spot): boolean =>
  /(?:[`「『《【“[]|\*\*)$/.test(before) && /^(?:[`」』》】”\]]|\*\*)/.test(after)

const isCalledSkill = (spot: Spot): boolean =>
  /^[`*"'”」』》】\]]*\s?(?:(?:sub-)?skill\b(?!-)|子?技能)/i.test(spot.after) ||
  (spot.saysSkill &&
    /(?:\bskill|技能)[:：]?\s?[`*"'“「『《【[]+$/i.test(spot.before) &&
    !/[:：]\*\*$/.test(spot.before))

const opensItem = ({ before, after }: Spot): boolean =>
  /^\s*(?:[-*+|]|\d+\.)\s*[`*[@/]*$/.test(before) && /^[`*\]]*\s*(?:$|[-–—→:：|(（,，、])/.test(after)

const isInSeries = ({ before, after }: Spot): boolean =>
  /[,:、：]\s*`?$/.test(before) && /^`?\s*(?:$|[,、])/.test(after)

const isReferredTo = ({ before, after }: Spot): boolean =>
  /(?:\b(?:see|see also|use|runs?|calls?|invokes?|(?:output|results?) of) |(?:参见|参考|详见|改用|使用|调用) ?)$/i.test(
    before,
  ) &&
  /^(?:$|[.,;)。，；）]|['’]s | (?:instead|first|for|to|or|and|with|on|before|after)\b| ?\p{sc=Han})/u.test(
    after,
  )

/** Part of a path, an address, an option or a file's name. */
const isEmbedded = ({ before, after }: Spot): boolean =>
  /[/\\.#=<{-]$/.test(before) || /^(?:[/\\=(]|\.\w)/.test(after)

/** A name of several parts, such as `seo-audit`, is seldom there by chance. Two may still be plain English. */
function certaintyOfCompound(spot: Spot): Certainty | undefined {
  if (/subagent_type\W+(?:[\w-]+:+)?$/.test(spot.before)) return undefined
  if (hasCallPrefix(spot) && !(spot.inCode && spot.before.endsWith('/'))) return 'sure'
  if (spot.before.endsWith('`') && /^\/(?:scripts|references|templates)\//.test(spot.after)) return 'sure'
  if (isEmbedded(spot)) return undefined
  if (isCalledSkill(spot) || spot.inList) return 'sure'
  if (spot.inCode) return undefined
  const isLong = spot.name.split('-').length > 2
  if (isMarked(spot) || isReferredTo(spot) || isLong || opensItem(spot) || ORDER.test(spot.before))
    return /^ [a-z]/.test(spot.after) && !isLong && !isReferredTo(spot) ? 'beside' : 'sure'
  return 'beside'
}

/** A name such as `pdf`, `test` or `审查` counts only where the text treats it as a skill. */
function certaintyOfWord(spot: Spot): Certainty | undefined {
  const { name, before, inList, saysSkill, inCode } = spot
  const marked = isMarked(spot)
  if (isCalledSkill(spot) && !isEmbedded(spot))
    if (
      marked ||
      /\bthe $|\p{sc=Han} ?$/iu.test(before) ||
      (ORDER.test(before) && !/requires? $/i.test(before))
    )
      return 'sure'
  if (inCode || name !== name.toLowerCase()) return undefined
  if (hasCallPrefix(spot)) {
    if (ABOUT_A_SERVER.test(before + spot.after) && !inList) return undefined
    const isOrdered = ORDER.test(before) && /(?:^|[^\w:-])\/$|(?:powers|skills?):$/.test(before)
    return inList || saysSkill || isOrdered ? 'sure' : 'beside'
  }
  if (isEmbedded(spot)) return undefined
  if (inList && (opensItem(spot) || (marked && isInSeries(spot)))) return 'sure'
  if (marked && HAS_CHINESE.test(name) && name.length > 3 && ORDER.test(before)) return 'sure'
  return marked || isReferredTo(spot) || (inList && isInSeries(spot)) ? 'beside' : undefined
}

function kindOf({ before, after, inList }: Spot, isNeeded: boolean): DependencyKind {
  const clause = (before.split(/[.;!?]\s|[。；，]/).at(-1) ?? '') + after.slice(0, 18).split(/[.;。；，]/)[0]
  if (NEGATION.test(clause)) return 'names'
  return isNeeded || (!inList && (ORDER.test(before) || TAKES_OUTPUT.test(after))) ? 'calls' : 'names'
}

type Setting = Pick<Spot, 'inList' | 'inCode' | 'saysSkill'> & { line: number; isNeeded: boolean }

const spotIn = (text: string, index: number, name: string, { inList, saysSkill, inCode }: Setting): Spot => ({
  name,
  before: text.slice(Math.max(0, index - CONTEXT_LENGTH), index),
  after: text.slice(index + name.length, index + name.length + CONTEXT_LENGTH),
  inList,
  saysSkill,
  inCode,
})

/** `matchAll` copies its pattern on each call, which costs more than matching a line does. */
function matchesIn(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match)
  return matches
}

/** `kind` is worked out later where that is slow, because most of these are dropped with their line. */
type Found = { spot: Spot; index: number; certainty: Certainty; kind?: DependencyKind }

function wordMentions(text: string, setting: Setting): Found[] {
  const { inList, saysSkill, isNeeded } = setting
  const phrases = matchesIn(text, PHRASE).filter(([name]) => /[ .\p{sc=Han}]/u.test(name))
  const found: Found[] = []

  for (const { 0: name, index } of matchesIn(text, WORD).concat(phrases)) {
    const isCompound = /^\S+[-_]\S+$/.test(name)
    // Most words have no cue near them.
    const isBare = (text[index - 1] ?? ' ') === ' ' && !/^(?:see|use) $/i.test(text.slice(index - 4, index))
    if (name.length < 2 || (isBare && !isCompound && !saysSkill && !inList)) continue
    const spot = spotIn(text, index, name, setting)
    if (isInvocation(spot))
      found.push({ spot, index, certainty: 'sure', kind: inList && !isNeeded ? 'names' : 'calls' })
    else {
      const certainty = isCompound ? certaintyOfCompound(spot) : certaintyOfWord(spot)
      if (certainty) found.push({ spot, index, certainty })
    }
  }
  return found
}

function* chineseMentions(text: string, setting: Setting): Generator<Mention> {
  const { line, inList, inCode, isNeeded } = setting
  for (const { 0: run, index } of matchesIn(text, CHINESE_RUN)) {
    const spot = spotIn(text, index, run, setting)
    if (!inCode && ((inList && opensItem(spot)) || (hasCallPrefix(spot) && !spot.before.endsWith('@'))))
      yield [fold(run), kindOf(spot, isNeeded), line, 'sure', index]
    else if (isInvocation(spot)) yield [fold(run), 'calls', line, 'sure', index]
    const pieces = `${run}${/^ (?:技能|skill\b)/i.test(spot.after) ? '技能' : ''}`.split('技能')
    for (const piece of pieces.slice(0, -1).filter(({ length }) => length > 1)) {
      const lead = spot.before + piece
      const calls =
        /调用|使用|运行|执行|加载|通过|依赖|交给|用/.test(lead.slice(-20)) && !NEGATION.test(lead.slice(-24))
      yield [fold(piece), calls ? 'calls' : 'names', line, 'ending', index]
    }
    const called = `${spot.before.endsWith('调用 ') ? '调用' : ''}${run}`.split('调用')[1]
    if (called && !inCode && !NEGATION.test(spot.before.slice(-6) + run))
      yield [fold(called), 'calls', line, 'starting', index]
  }
}

/** Everything in a SKILL.md that reads like a reference to another skill. */
export function findMentions(text: string): Mention[] {
  const lines = outline(text)
  const frontMatter = frontMatterOf(lines)
  const mentions = declaredNames(frontMatter).map(({ name, line }): Mention => [
    fold(name),
    'declared',
    line,
    'sure',
    0,
  ])
  let section = { level: 0, isList: false, isNeeded: false }
  let field = ''

  for (const [index, { text: whole, literal, heading }] of lines.entries()) {
    const isFrontMatter = index > 0 && index <= frontMatter.length
    if (isFrontMatter) field = /^[\w-]+/.exec(whole)?.[0] ?? field
    if (isFrontMatter && field !== 'description') continue
    if (heading && (!section.isList || heading.level <= section.level)) {
      const isList = SKILL_LIST.test(heading.title)
      section = { level: heading.level, isList, isNeeded: NEEDS.test(heading.title) }
    }
    const inCode = literal && !isFrontMatter
    if (
      inCode
        ? !CODE_MAY_MENTION.test(whole)
        : !section.isList && !(MAY_BE_SURE.test(whole) && MAY_MENTION.test(whole))
    )
      continue

    const line = whole.slice(0, MAX_LINE)
    const label = /^[\s>*+-]*([^:：]{2,40})[:：]/.exec(line)?.[1] ?? ''
    const setting = {
      saysSkill: /\bskills?\b|技能/i.test(line),
      line: index + 1,
      inList: !literal && (section.isList || SKILL_LIST.test(label)),
      inCode,
      isNeeded: section.isNeeded || NEEDS.test(label),
    }
    const [words, chinese] = [wordMentions(line, setting), [...chineseMentions(line, setting)]]
    if (chinese.length === 0 && words.every(({ certainty }) => certainty === 'beside')) continue
    for (const { spot, index: column, certainty, kind = kindOf(spot, setting.isNeeded) } of words)
      mentions.push([fold(spot.name), kind, setting.line, certainty, column])
    mentions.push(...chinese)
  }
  return mentions
}
