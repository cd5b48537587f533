const NEWLINE = 0x0a

/** Longer lines hold pasted images or dumped output, and are skipped. */
export const MAX_LINE_BYTES = 16_000_000

/** The characters that transcripts are mostly made of, commonest first. */
const COMMON_CHARACTERS = ' e"tnasroi:,cdl_u.pmfhgbywvk'
const ANCHOR_BYTES = 7

function rarity(character: string): number {
  return COMMON_CHARACTERS.includes(character) ? COMMON_CHARACTERS.indexOf(character) : Infinity
}

/**
 * Node finds a pattern of under eight bytes by `memchr` on its first byte. Looking for a short anchor that
 * starts with a rare byte, and then checking the rest, is several times faster than looking for the whole text.
 */
class Needle {
  readonly #bytes: Buffer
  readonly #anchor: Buffer
  readonly #anchorAt: number

  /** `text` is ASCII. */
  constructor(text: string) {
    const rarities = Array.from(text.slice(0, -3), rarity)
    this.#bytes = Buffer.from(text)
    this.#anchorAt = rarities.lastIndexOf(Math.max(...rarities))
    this.#anchor = this.#bytes.subarray(this.#anchorAt, this.#anchorAt + ANCHOR_BYTES)
  }

  /** `Infinity` if it is not there. */
  find(block: Buffer, from: number): number {
    for (let start = from; ; start++) {
      start = block.indexOf(this.#anchor, start + this.#anchorAt) - this.#anchorAt
      if (start < 0) return Infinity
      if (this.#bytes.every((byte, index) => block[start + index] === byte)) return start
    }
  }
}

/** Picks out of a stream of bytes the whole lines that hold one of a few needles, without decoding the others. */
export class LineFilter {
  /** The number of bytes pushed, up to and including the last newline. */
  consumed = 0
  readonly #needles: Needle[]
  readonly #onLine: (line: Buffer) => void
  #unfinished: Buffer[] = []
  #unfinishedBytes = 0

  /** `line` is valid only during the call. */
  constructor(needles: readonly string[], onLine: (line: Buffer) => void) {
    this.#needles = needles.map((text) => new Needle(text))
    this.#onLine = onLine
  }

  /** The caller may reuse `chunk` afterwards. */
  push(chunk: Buffer): void {
    const end = chunk.lastIndexOf(NEWLINE) + 1
    if (end > 0) {
      const start = this.#unfinishedBytes > 0 ? chunk.indexOf(NEWLINE) + 1 : 0
      this.consumed += this.#unfinishedBytes + end
      if (start > 0 && this.#unfinishedBytes + start <= MAX_LINE_BYTES) {
        this.#search(Buffer.concat([...this.#unfinished, chunk.subarray(0, start)]))
      }
      this.#unfinished = []
      this.#unfinishedBytes = 0
      this.#search(chunk.subarray(start, end))
    }
    this.#unfinishedBytes += chunk.length - end
    if (this.#unfinishedBytes > MAX_LINE_BYTES) this.#unfinished = []
    else if (end < chunk.length) this.#unfinished.push(Buffer.from(chunk.subarray(end)))
  }

  /** `block` is whole lines. */
  #search(block: Buffer): void {
    const searches = this.#needles.map((needle) => ({ needle, hit: -1 }))
    for (let from = 0; ;) {
      let nearest = Infinity
      for (const search of searches) {
        if (search.hit < from) search.hit = search.needle.find(block, from)
        nearest = Math.min(nearest, search.hit)
      }
      if (nearest === Infinity) return
      from = block.indexOf(NEWLINE, nearest) + 1
      this.#onLine(block.subarray(block.lastIndexOf(NEWLINE, nearest) + 1, from - 1))
    }
  }
}
