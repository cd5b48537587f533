import { stemmer } from 'stemmer'
import { FULL_NAMES, withPlainNames } from '#core/services/dictionary/abbreviations.ts'
import { PARTICLES, STOP_CHARACTERS, STOP_WORDS } from './stop-words.ts'

/**
 * In Chinese, any two neighbouring characters stand for a word. A `pair` is two neighbouring words. A `version` is a
 * number with the last word before it, so "React 17 to 18" has two.
 */
export type TermKind = 'word' | 'pair' | 'version' | 'character'

/** A term is a 32-bit hash. `start` and `end` are its place in the text. */
export type TermVisitor = (term: number, kind: TermKind, start: number, end: number) => void

// Ranges, because Unicode properties take milliseconds to compile, and a hook pays for that on every prompt.
const UNSPACED = '\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af'
const SPACED = 'A-Za-z0-9\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u0dff\\u0e80-\\u1fff'
const PHRASE_END = '[.,;:!?]\\s|[\\n|]'
const TOKEN = new RegExp(`([${UNSPACED}]+)|([${SPACED}]+(?:\\+\\+|#)?)|${PHRASE_END}`, 'g')
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`)
const CAMEL_HUMP = /(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/

/** Anything longer is a hash or encoded data. */
const MAX_WORD_LENGTH = 40
const NO_TERM = 0

export const hasUnspaced = (text: string): boolean => UNSPACED_CHARACTER.test(text)

/** Apply it before reading a text. It makes full-width letters and ligatures plain, and ".NET" a word. */
export const normalise = (text: string): string => withPlainNames(text.normalize('NFKC'))

function hash(text: string): number {
  let value = 0x811c9dc5
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193)
  return value ^ (value >>> 15)
}

/** Every skill with Chinese in it holds this term, so that its postings count those skills. No text yields it. */
export const UNSPACED_MARK = hash(' ')

/** The same in either order, so that "review the code" meets "code review". */
const pairOf = (a: number, b: number): number => Math.imul(Math.min(a, b), 0x9e3779b1) ^ Math.max(a, b)

/** Subjects that the stemmer would run together with an everyday word, as "accessibility" with "access". */
const KEPT_APART =
  /^(?:accessib|authoriz|container|conversio|generic|responsive|localiz|observab|production|communit|experiment|marketing|positioning|business)/

/** The stemmer alone keeps "optimise" from "optimize", and "simplify" from "simplification". */
function stemOf(word: string): string {
  const american = word.replace(/(?<=\w{3}[iy])s(?=e[drs]?$|ing$|ations?$|is$)(?:is$)?/, 'z')
  const subject = KEPT_APART.exec(american)?.[0]
  return subject ? `=${subject}` : stemmer(american).replace(/(?<=if)i$/, '')
}

function termOf(word: string): number {
  const lower = word.toLowerCase()
  return STOP_WORDS.has(lower) || /^\d+$/.test(lower) ? NO_TERM : hash(stemOf(lower))
}

/** `whole` is set for a camelCase word or an abbreviation of several, which is found whole and by its parts. */
function analyse(word: string): { whole?: number; parts: number[] } {
  if (word.length > MAX_WORD_LENGTH) return { parts: [] }
  const pieces = FULL_NAMES.get(word.toLowerCase())?.split(' ') ?? word.split(CAMEL_HUMP)
  // A filtered array keeps room to grow, and thousands of these are remembered.
  const parts = pieces
    .map(termOf)
    .filter((term) => term !== NO_TERM)
    .slice()
  return pieces.length > 1 ? { whole: termOf(word), parts } : { parts }
}

function readUnspaced(run: string, start: number, visit: TermVisitor): void {
  let previous = ''
  for (let at = 0; at < run.length; at++) {
    const character = PARTICLES.includes(run.charAt(at)) ? '' : run.charAt(at)
    const end = start + at + 1
    const counts = character && !STOP_CHARACTERS.includes(character)
    if (counts) visit(hash(character), 'character', end - 1, end)
    if (previous && character && (counts || !STOP_CHARACTERS.includes(previous)))
      visit(hash(previous + character), 'word', end - 2, end)
    previous = character
  }
}

const MOST_REMEMBERED = 30_000

/** A word that is remembered as it is would keep the whole text that it was cut from in memory. */
const copyOf = (word: string): string => word.split('').join('')

/** Turns text into terms. It remembers the words it has met, so use one for many texts. */
export class Tokeniser {
  readonly #words = new Map<string, ReturnType<typeof analyse>>()

  read(text: string, visit: TermVisitor): void {
    if (this.#words.size > MOST_REMEMBERED) this.#words.clear()
    let previous = NO_TERM
    for (const match of text.matchAll(TOKEN)) {
      const start = match.index
      const word = match[2]
      if (!word) {
        previous = NO_TERM
        if (match[1]) readUnspaced(match[1], start, visit)
        continue
      }
      let terms = this.#words.get(word)
      if (!terms) this.#words.set(copyOf(word), (terms = analyse(word)))
      const end = start + word.length
      if (previous !== NO_TERM && word.length <= 2 && Number(word) && text.charAt(start - 1) !== '.')
        visit(pairOf(previous, hash(word)), 'version', start, end)
      if (terms.whole) visit(terms.whole, 'word', start, end)
      for (const term of terms.parts) {
        visit(term, 'word', start, end)
        if (previous !== NO_TERM) visit(pairOf(previous, term), 'pair', start, end)
        previous = term
      }
    }
  }
}
