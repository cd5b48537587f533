// What a correction says to use and not to use. Two that are worded alike are different lessons if these differ.
import { termsIn } from './likeness.ts'
import { clausesOf, demands, forbids } from './stance.ts'

export interface Choices {
  wanted: string[]
  refused: string[]
  /** Whether the whole text has the name. */
  mentions: (name: string) => boolean
}

const CLAUSE_END =
  /[.,;:!?](?:\s|$)|[，。；：！？\n]|\s[-–—]\s|\s(?=(?:not|never|instead of|rather than|but|and use)\b)|(?=而不是|而非|不要|不用|别用|代替|替代|改用|换成)/i
const REFUSES =
  /^\W*(?:no|instead of|rather than) (?!(?:we|use|always|please)\b)|\b(?:not|never|stop \w+ing|avoid|why|you \w+ed)\b|n't\b|\bdont\b|不[要用是许准能]|而非|别|禁止|代替|替代|怎么|为什么/i
/** A reason or a condition names things that are not chosen. */
const REASON = /(?:\b(?:because|otherwise|since|unless)\b|因为|否则|不然)[^.。;；]*/gi
const NAME = '[`"\'“]?([a-z@-][\\w@/+#-]*(?:\\.\\w+)*)'
const CHOOSING =
  "us(?:e|es|ed|ing)|prefer|run|running|call|avoid|with|via|through|(?:switch|stick|move|deploy|push)\\w* to|(?:are|re|is|runs?|lives?|goes|go) (?:on|in)|instead of|rather than|not|it's|should be"
const NAMES = [
  new RegExp(`(?<=\\b(?:${CHOOSING}) (?:(?:the|an?|our|only) )?)${NAME}`, 'gi'),
  new RegExp(
    `(?<!\\S)${NAME}\\W?(?= is (?:the|our|what|how|banned|forbidden)\\b| please$|,? instead$)`,
    'gi',
  ),
  new RegExp(`\\b(?:is|are) ${NAME}\\W?(?: here)?$`, 'gi'),
  /`([^`\s]+)[^`]*`/g,
  // A capital inside a sentence.
  /(?<=[a-z] )([A-Z][\w+#-]+)/g,
]
/** In Chinese, any Latin word is a name. */
const LATIN = new RegExp(NAME, 'gi')
const CHOSEN_IN_CHINESE = /(?:(?<![作费应引通常])用|换成|改成)(?![户例于来了的])(\p{sc=Han}{2})/gu
const NO_NAME =
  /^(?:the|an?|our|my|your|only|it|its|th(?:is|at|ese|ose|em)|here|there|what|how|to|in|on|for|of|ever|always|never|not|us(?:e|ed|ing)|run|wrong|right|ok|fine|allowed|repo(?:sitory)?|project|codebase|i|you|we)$|[这那它]/

function namesIn(clause: string, isChinese: boolean): string[] {
  return (isChinese ? [LATIN, CHOSEN_IN_CHINESE] : NAMES)
    .flatMap((pattern) => Array.from(clause.matchAll(pattern), ([, name = '']) => name.toLowerCase()))
    .filter((name) => !NO_NAME.test(name))
}

function choicesIn(text: string): Choices {
  const clauses = text.replaceAll(REASON, '').split(CLAUSE_END)
  const isChinese = /\p{sc=Han}/u.test(text)
  const named = (isRefused: boolean): string[] =>
    clauses.flatMap((clause) => (REFUSES.test(clause) === isRefused ? namesIn(clause.trim(), isChinese) : []))
  const known = new Map<string, boolean>()
  const has = (name: string): boolean => {
    if (!known.has(name)) known.set(name, mentions(text.toLowerCase(), name))
    return known.get(name) === true
  }
  return { wanted: named(false), refused: named(true), mentions: has }
}

/** As a word of its own, so that `pnpm` does not mention `npm`, or in another form of the word. */
export function mentions(text: string, name: string): boolean {
  if (/\p{sc=Han}/u.test(name)) return text.includes(name)
  const wordsOf = (words: string): string =>
    ` ${words
      .split(/[^a-z\d+#]+/)
      .filter(Boolean)
      .join(' ')} `
  if (wordsOf(text).includes(wordsOf(name))) return true
  const [terms, all] = [termsIn(name), termsIn(text)]
  return /^[a-z]{4,}$/.test(name) && terms.size > 0 && terms.keys().every((term) => all.has(term))
}

const refusesWish = (a: Choices, b: Choices): boolean =>
  b.wanted.some((name) => a.refused.includes(name) && !a.wanted.includes(name) && !b.refused.includes(name))

/** "Use pnpm, not npm" and "Use pnpm, not yarn" are one lesson, since they ask for the same. */
function choicesDiffer(a: Choices, b: Choices): boolean {
  if (refusesWish(a, b) || refusesWish(b, a)) return true
  const eachHasItsOwn = (kind: 'wanted' | 'refused'): boolean =>
    a[kind].some((name) => !b.mentions(name)) && b[kind].some((name) => !a.mentions(name))
  return (
    eachHasItsOwn('wanted') || (eachHasItsOwn('refused') && !a.wanted.some((name) => b.wanted.includes(name)))
  )
}

export const chooseDifferently = (a: string, b: string): boolean => choicesDiffer(choicesIn(a), choicesIn(b))

const isRule = (text: string): boolean =>
  /一律|统一/.test(text) || clausesOf(text).some((clause) => demands(clause) || forbids(clause))

/** What a text chooses, if it is a rule. In one that only describes a fault, a name is no choice. */
export function choicesOfRule(text: string): Choices[] {
  const choices = isRule(text) ? [choicesIn(text)] : []
  return choices.filter(({ wanted, refused }) => wanted.length + refused.length > 0)
}

export const anyDiffer = (ours: Choices[], theirs: Choices[]): boolean =>
  ours.some((one) => theirs.some((other) => choicesDiffer(one, other)))

export const areDifferentRules = (a: string, b: string): boolean =>
  anyDiffer(choicesOfRule(a), choicesOfRule(b))
