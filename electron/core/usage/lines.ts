const NEWLINE = 0x0a

/** Longer lines hold pasted images or dumped output, and are skipped. */
export const MAX_LINE_BYTES = 16_000_000

/**
 * Picks out of a stream of bytes the whole lines that hold one of a few needles, without decoding the others.
 * The search is fastest for needles whose first byte is rare.
 */
export class LineFilter {
  /** The number of bytes pushed, up to and including the last newline. */
  consumed = 0
  readonly #needles: Buffer[]
  readonly #onLine: (line: Buffer) => void
  #unfinished: Buffer[] = []
  #unfinishedBytes = 0

  /** `line` is valid only during the call. */
  constructor(needles: readonly string[], onLine: (line: Buffer) => void) {
    this.#needles = needles.map((needle) => Buffer.from(needle))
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
        if (search.hit < from) {
          const hit = block.indexOf(search.needle, from)
          search.hit = hit < 0 ? Infinity : hit
        }
        nearest = Math.min(nearest, search.hit)
      }
      if (nearest === Infinity) return
      from = block.indexOf(NEWLINE, nearest) + 1
      this.#onLine(block.subarray(block.lastIndexOf(NEWLINE, nearest) + 1, from - 1))
    }
  }
}
