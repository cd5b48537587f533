import type { Dictionary } from '#core/services/dictionary/dictionary.ts'
import { STOP_WORDS } from './stop-words.ts'
import { hasUnspaced, normalise, Tokeniser, type TermKind } from './tokens.ts'

export interface QueryTerm {
  term: number
  kind: TermKind
  unspaced: boolean
  count: number
  /** Under 1 for a word that the request may mean, but does not say. */
  certainty: number
  /** Where it first stands in the query's text. */
  start: number
  end: number
}

export interface Query {
  text: string
  terms: QueryTerm[]
  /** It is in Chinese, and the English senses of its words are among its terms. */
  isTranslated: boolean
  /** It is a few words to search for, and not a sentence. */
  isKeywords: boolean
}

// In a long prompt the request stands at one end, and what was pasted lies between.
const [HEAD_CHARACTERS, TAIL_CHARACTERS] = [4000, 2000]
const MAX_TERMS = 1500
const WORDS_SHOWN = 5

/** How surely a Chinese word has its first, second and third sense, and the discount for a general dictionary's. */
const SENSE_CERTAINTY = [0.9, 0.6, 0.35]
const GENERAL_SENSE = 0.8

const endsOf = (text: string): string =>
  text.length <= HEAD_CHARACTERS + TAIL_CHARACTERS
    ? text
    : `${text.slice(0, HEAD_CHARACTERS)}\n${text.slice(-TAIL_CHARACTERS)}`

export function isKeywords(text: string): boolean {
  const words = text.trim().toLowerCase().split(/\s+/, 4)
  return (
    words.length < 4 && !words.some((word) => STOP_WORDS.has(word)) && !/\?|[\u3400-\u9fff]{5}/.test(text)
  )
}

export function readQuery(request: string, dictionary?: Dictionary): Query {
  const text = normalise(endsOf(request))
  const found = new Map<number, QueryTerm>()
  const tokeniser = new Tokeniser()
  tokeniser.read(text, (term, kind, start, end) => {
    const known = found.get(term)
    if (known) known.count++
    else
      found.set(term, {
        term,
        kind,
        unspaced: hasUnspaced(text.charAt(start)),
        count: 1,
        certainty: 1,
        start,
        end,
      })
  })
  const glosses = dictionary?.glosses(text) ?? []
  for (const { start, end, senses, isOfWork } of glosses)
    senses.forEach((sense, rank) =>
      tokeniser.read(sense, (term, kind) => {
        const certainty = (SENSE_CERTAINTY[rank] ?? 0) * (isOfWork ? 1 : GENERAL_SENSE)
        if (!found.has(term))
          found.set(term, { term, kind, unspaced: false, count: 1, certainty, start, end })
      }),
    )
  const terms = [...found.values()]
  if (terms.length > MAX_TERMS) terms.splice(MAX_TERMS / 2, terms.length - MAX_TERMS)
  return { text, terms, isTranslated: glosses.length > 0, isKeywords: isKeywords(text) }
}

/** The terms of a text's single words, in which a word's forms and abbreviations are alike. */
export const wordTerms = (text: string, dictionary?: Dictionary): number[] =>
  readQuery(text, dictionary).terms.flatMap(({ term, kind }) => (kind === 'word' ? term : []))

/** The first few of these terms as the request spelled them. Overlapping ones, as in Chinese, are joined. */
export function wordsOf({ text }: Query, terms: QueryTerm[]): string[] {
  const spans: { start: number; end: number }[] = []
  for (const { start, end } of terms.slice(0, WORDS_SHOWN).sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1)
    if (last && start < last.end) last.end = Math.max(last.end, end)
    else spans.push({ start, end })
  }
  return spans.map(({ start, end }) => text.slice(start, end))
}
