// A hook imports this on every prompt, so the dictionary is read only for a text with Chinese in it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'

/** A Chinese word of a text, and what it means in English, the main sense first. */
export interface Gloss {
  start: number
  end: number
  senses: string[]
  /** These are its senses at work, and not all that a general dictionary gives. */
  isOfWork: boolean
}

const CHINESE_RUN = /[\u3400-\u9fff]+/g
const LONGEST_WORD = 7
const COST = { wordOfWork: 6, word: 10, strayCharacter: 11 }
const NEWLINE = 10

export const hasChinese = (text: string): boolean => text.search(CHINESE_RUN) >= 0

/** Chinese to English. `scripts/dictionary.ts` makes its file, and describes it. */
export class Dictionary {
  readonly #file: string
  #bytes: Buffer | undefined

  constructor(programs: string) {
    this.#file = join(programs, 'dictionary.tsv')
  }

  /** The first line that does not sort before `text`. */
  #lineFrom(text: string): string {
    const bytes = (this.#bytes ??= readFileSync(this.#file))
    let [low, high, found] = [0, bytes.length, '']
    while (low < high) {
      const start = bytes.lastIndexOf(NEWLINE, Math.max((low + high) >> 1, 1) - 1) + 1
      const end = bytes.indexOf(NEWLINE, start)
      const line = bytes.toString('utf8', start, end)
      if (line < text) low = end + 1
      else [high, found] = [start, line]
    }
    return found
  }

  /** The words that begin at `start`. */
  *#wordsAt(text: string, start: number, last: number): Generator<Gloss> {
    for (let end = start + 1; end <= Math.min(last, start + LONGEST_WORD); end++) {
      const prefix = text.slice(start, end)
      const [word = '', mark, ...senses] = this.#lineFrom(prefix).split('\t')
      if (!word.startsWith(prefix)) return
      if (word === prefix) yield { start, end, senses, isOfWork: mark === '+' }
    }
  }

  /** Cuts Chinese into the words that cost least in all. */
  #cut(text: string, first: number, last: number): Gloss[] {
    const best = new Map([[last, { cost: 0, words: [] as Gloss[] }]])
    for (let start = last - 1; start >= first; start--) {
      const skipping = best.get(start + 1) ?? { cost: 0, words: [] }
      let choice = { cost: skipping.cost + COST.strayCharacter, words: skipping.words }
      for (const word of this.#wordsAt(text, start, last)) {
        const rest = best.get(word.end)
        const cost = word.isOfWork ? COST.wordOfWork : COST.word
        if (rest && rest.cost + cost <= choice.cost)
          choice = { cost: rest.cost + cost, words: [word, ...rest.words] }
      }
      best.set(start, choice)
    }
    return best.get(first)?.words ?? []
  }

  /** The text's Chinese words, less those that say nothing about a subject. */
  glosses(text: string): Gloss[] {
    return [...text.matchAll(CHINESE_RUN)]
      .flatMap(({ 0: run, index }) => this.#cut(text, index, index + run.length))
      .filter(({ senses }) => senses[0])
  }

  /** The text with its Chinese put into English word for word, which is enough to tell its subject. */
  inEnglish(text: string): string {
    let [english, at] = ['', 0]
    for (const { start, end, senses } of this.glosses(text)) {
      english += `${text.slice(at, start)} ${senses[0]} `
      at = end
    }
    return (english + text.slice(at)).replaceAll(CHINESE_RUN, ' ')
  }
}
