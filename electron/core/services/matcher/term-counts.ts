import { pack } from './postings.ts'

export const FIELDS = ['name', 'description', 'body'] as const
/** An entry is a term, and then its count in each field. */
const ENTRY = 1 + FIELDS.length

/** Counts the terms of one text after another in the same two arrays. A `Map` for each text took most of the time. */
export class TermCounts {
  #entries = new Int32Array(1024 * ENTRY)
  /** A hash table that is at most half full. A place holds where an entry ends, or 0. */
  #places = new Int32Array(2048)
  #end = 0

  /** Terms are hashes already. */
  #placeOf(term: number): number {
    const mask = this.#places.length - 1
    for (let place = term & mask; ; place = (place + 1) & mask) {
      const end = this.#places[place] ?? 0
      if (end === 0 || this.#entries[end - ENTRY] === term) return place
    }
  }

  #grow(): void {
    const before = this.#entries
    this.#entries = new Int32Array(2 * before.length)
    this.#entries.set(before)
    this.#places = new Int32Array(2 * this.#places.length)
    for (let at = 0; at < this.#end; at += ENTRY) this.#places[this.#placeOf(before[at] ?? 0)] = at + ENTRY
  }

  /** `field` is a position in `FIELDS`. Returns how often the term was in that field before. */
  add(term: number, field: number): number {
    if (this.#end === this.#entries.length) this.#grow()
    const place = this.#placeOf(term)
    if (this.#places[place] === 0) {
      this.#entries[this.#end] = term
      this.#places[place] = this.#end += ENTRY
    }
    const at = (this.#places[place] ?? 0) - FIELDS.length + field
    const before = this.#entries[at] ?? 0
    this.#entries[at] = before + 1
    return before
  }

  /** In the order in which the terms were first met. The next text starts from nothing. */
  takePostings(slot: number): Int32Array {
    const entries = this.#entries
    const postings = new Int32Array((2 * this.#end) / ENTRY)
    for (let at = 0, to = 0; at < this.#end; at += ENTRY) {
      postings[to++] = entries[at] ?? 0
      postings[to++] = pack(slot, {
        name: entries[at + 1] ?? 0,
        description: entries[at + 2] ?? 0,
        body: entries[at + 3] ?? 0,
      })
    }
    entries.fill(0, 0, this.#end)
    this.#places.fill(0)
    this.#end = 0
    return postings
  }
}
