import { stemmer } from 'stemmer'
import { STOP_WORDS } from './stop-words.ts'

export type TokenKind = 'word' | 'pair' | 'character'
export type TokenVisitor = (term: number, kind: TokenKind, text: string) => void

const UNSPACED = '\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af'
const TOKEN = new RegExp(`([${UNSPACED}]+)|([A-Za-z0-9\\u00c0-\\u1fff]+[+#]*)|[.,;:!?\\n|]`, 'g')

function hash(text: string): number {
  let value = 0x811c9dc5
  for (let index = 0; index < text.length; index++)
    value = Math.imul(value ^ text.charCodeAt(index), 0x01000193)
  return value ^ (value >>> 15)
}

const pairOf = (first: number, second: number): number => Math.imul(first, 0x9e3779b1) ^ second

export class Tokeniser {
  readonly #terms = new Map<string, number>()

  #termOf(word: string): number {
    let term = this.#terms.get(word)
    if (term === undefined) {
      const lower = word.toLowerCase()
      this.#terms.set(word, (term = STOP_WORDS.has(lower) ? 0 : hash(stemmer(lower))))
    }
    return term
  }

  read(text: string, visit: TokenVisitor): void {
    let previous = 0
    for (const [, run, word] of text.normalize('NFKC').matchAll(TOKEN)) {
      if (word) {
        const term = this.#termOf(word)
        if (term === 0) continue
        visit(term, 'word', word)
        if (previous) visit(pairOf(previous, term), 'pair', word)
        previous = term
        continue
      }
      previous = 0
      for (let index = 1; run && index < run.length; index++) {
        const pair = run.slice(index - 1, index + 1)
        visit(hash(pair), 'word', pair)
      }
    }
  }
}
