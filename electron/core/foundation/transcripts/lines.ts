const NEWLINE = 0x0a

/** Longer lines hold pasted images or dumped output, and are skipped. */
export const MAX_LINE_BYTES = 16_000_000

/** The characters that transcripts are mostly made of, commonest first. */
const COMMON_CHARACTERS = ' e"tnasroi:,cdl_u.pmfhgbywvSETLIk'
const [MIN_ANCHOR_BYTES, MAX_ANCHOR_BYTES] = [4, 7]

function rarity(character: string): number {
  return COMMON_CHARACTERS.includes(character) ? COMMON_CHARACTERS.indexOf(character) : Infinity
}

/** `text` is ASCII. Its anchor starts at its rarest character that has a few more after it. */
function anchored(text: string) {
  const rarities = Array.from(text.slice(0, 1 - MIN_ANCHOR_BYTES), rarity)
  const at = rarities.lastIndexOf(Math.max(...rarities))
  return { bytes: Buffer.from(text), at, anchor: text.slice(at, at + MAX_ANCHOR_BYTES) }
}

/** A plain loop, because it runs millions of times and `every` on a buffer is not compiled inline. */
function hasAt(block: Buffer, start: number, bytes: Buffer): boolean {
  for (let index = 0; index < bytes.length; index++) if (block[start + index] !== bytes[index]) return false
  return true
}

/**
 * Node finds a pattern of under eight bytes by `memchr` on its first byte. Looking for a short anchor that
 * starts with a rare byte, and then checking the rest, is several times faster than looking for the whole text.
 */
class Search {
  readonly #needles: ReturnType<typeof anchored>[]
  readonly #anchor: Buffer

  /** Needles whose anchors start alike share one pass over the bytes. */
  static covering(texts: readonly string[]): Search[] {
    const groups = Map.groupBy(texts.map(anchored), ({ anchor }) => anchor.slice(0, MIN_ANCHOR_BYTES))
    return [...groups].map(([shared, needles]) => new Search(shared, needles))
  }

  constructor(shared: string, needles: ReturnType<typeof anchored>[]) {
    this.#needles = needles
    this.#anchor = Buffer.from(needles.length === 1 ? (needles[0]?.anchor ?? shared) : shared)
  }

  /** A place inside the next needle, or `Infinity` if there is none. */
  find(block: Buffer, from: number): number {
    for (let hit = block.indexOf(this.#anchor, from); hit >= 0; hit = block.indexOf(this.#anchor, hit + 1)) {
      for (const { bytes, at } of this.#needles) if (hasAt(block, hit - at, bytes)) return hit
    }
    return Infinity
  }
}

/** Picks out of a stream of bytes the whole lines that hold one of a few needles, without decoding the others. */
export class LineFilter {
  /** The number of bytes pushed, up to and including the last newline. */
  consumed = 0
  readonly #searches: Search[]
  readonly #onLine: (line: Buffer, offset: number) => void
  #unfinished: Buffer[] = []
  #unfinishedBytes = 0

  /** `line` is valid only during the call. `offset` is where it starts among the bytes pushed. */
  constructor(needles: readonly string[], onLine: (line: Buffer, offset: number) => void) {
    this.#searches = Search.covering(needles)
    this.#onLine = onLine
  }

  /** The caller may reuse `chunk` afterwards. */
  push(chunk: Buffer): void {
    const end = chunk.lastIndexOf(NEWLINE) + 1
    if (end > 0) {
      const start = this.#unfinishedBytes > 0 ? chunk.indexOf(NEWLINE) + 1 : 0
      const before = this.consumed
      this.consumed += this.#unfinishedBytes + end
      if (start > 0 && this.#unfinishedBytes + start <= MAX_LINE_BYTES) {
        this.#search(Buffer.concat([...this.#unfinished, chunk.subarray(0, start)]), before)
      }
      this.#unfinished = []
      this.#unfinishedBytes = 0
      this.#search(chunk.subarray(start, end), this.consumed - (end - start))
    }
    this.#unfinishedBytes += chunk.length - end
    if (this.#unfinishedBytes > MAX_LINE_BYTES) this.#unfinished = []
    else if (end < chunk.length) this.#unfinished.push(Buffer.from(chunk.subarray(end)))
  }

  /** `block` is whole lines. */
  #search(block: Buffer, offset: number): void {
    const passes = this.#searches.map((search) => ({ search, hit: -1 }))
    for (let from = 0; ;) {
      let nearest = Infinity
      for (const pass of passes) {
        if (pass.hit < from) pass.hit = pass.search.find(block, from)
        nearest = Math.min(nearest, pass.hit)
      }
      if (nearest === Infinity) return
      from = block.indexOf(NEWLINE, nearest) + 1
      const start = block.lastIndexOf(NEWLINE, nearest) + 1
      this.#onLine(block.subarray(start, from - 1), offset + start)
    }
  }
}
