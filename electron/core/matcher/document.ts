import { pack, type Counts } from './postings.ts'
import type { Tokeniser } from './tokens.ts'

export interface SkillText {
  name: string
  description: string
  body: string
}

export interface IndexedText {
  postings: Int32Array
  lengths: Counts
}

export function indexText(tokeniser: Tokeniser, slot: number, text: SkillText): IndexedText {
  const counts = new Map<number, Counts>()
  const lengths = { name: 0, description: 0, body: 0 }
  for (const field of ['name', 'description', 'body'] as const) {
    tokeniser.read(text[field].slice(0, 100_000), (term, kind) => {
      let count = counts.get(term)
      if (!count) counts.set(term, (count = { name: 0, description: 0, body: 0 }))
      count[field]++
      if (kind === 'word') lengths[field]++
    })
  }
  const postings = new Int32Array(2 * counts.size)
  let at = 0
  for (const [term, count] of counts) {
    postings[at++] = term
    postings[at++] = pack(slot, count)
  }
  return { postings, lengths }
}
