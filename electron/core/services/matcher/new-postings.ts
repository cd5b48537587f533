import type { Database } from '#core/foundation/db/database.ts'
import { blobOf, numbersIn } from './index-file.ts'
import { bucketOf, BUCKETS } from './postings.ts'

/** One megabyte. A library of 10,000 skills has over a hundred times as many. */
const MOST_HELD = 250_000
/** So many buckets are stored and read back together. */
const RANGE = 128

/** Fills `sorted` with the postings in order of bucket, and returns where each bucket's begin. */
function sortByBucket(postings: Int32Array, sorted: Int32Array): Int32Array {
  const ends = new Int32Array(BUCKETS + 1)
  for (let at = 0; at < postings.length; at += 2) {
    const bucket = bucketOf(postings[at] ?? 0)
    ends[bucket] = (ends[bucket] ?? 0) + 2
  }
  for (let bucket = 1; bucket <= BUCKETS; bucket++)
    ends[bucket] = (ends[bucket] ?? 0) + (ends[bucket - 1] ?? 0)
  // Each bucket fills from its end, which leaves its start behind.
  for (let at = 0; at < postings.length; at += 2) {
    const term = postings[at] ?? 0
    const to = (ends[bucketOf(term)] = (ends[bucketOf(term)] ?? 0) - 2)
    sorted[to] = term
    sorted[to + 1] = postings[at + 1] ?? 0
  }
  return ends
}

/** Merges lists that are each in order of bucket, and hold only the range that starts at `first`. */
function* mergeRange(first: number, lists: Int32Array[]): Generator<[bucket: number, postings: Int32Array]> {
  const merged = new Int32Array(lists.reduce((sum, { length }) => sum + length, 0))
  const taken = new Int32Array(lists.length)
  let end = 0
  for (let bucket = first; bucket < first + RANGE; bucket++) {
    const start = end
    lists.forEach((list, which) => {
      let at = taken[which] ?? 0
      for (; at < list.length && bucketOf(list[at] ?? 0) === bucket; at += 2) {
        merged[end++] = list[at] ?? 0
        merged[end++] = list[at + 1] ?? 0
      }
      taken[which] = at
    })
    yield [bucket, merged.subarray(start, end)]
  }
}

/** The postings that one transaction adds. All but the latest wait in a temporary table, which SQLite keeps on disk. */
export class NewPostings {
  readonly #index: Database
  /** Both are used again for each batch, since a buffer that has lived a while is freed late. */
  readonly #held: Int32Array
  readonly #sorted: Int32Array
  #heldCount = 0
  #batches = 0

  constructor(index: Database, mostHeld = MOST_HELD) {
    this.#index = index
    this.#held = new Int32Array(mostHeld)
    this.#sorted = new Int32Array(mostHeld)
  }

  /** What is held, range by range. */
  *#ranges(): Generator<[first: number, postings: Int32Array]> {
    const starts = sortByBucket(this.#held.subarray(0, this.#heldCount), this.#sorted)
    for (let first = 0; first < BUCKETS; first += RANGE)
      yield [first, this.#sorted.subarray(starts[first], starts[first + RANGE])]
  }

  #setAside(): void {
    if (this.#batches === 0)
      this.#index.exec(`PRAGMA temp.cache_size = -500;
        CREATE TEMP TABLE set_aside (first, batch, postings, PRIMARY KEY (first, batch))`)
    for (const [first, range] of this.#ranges())
      this.#index.run('INSERT INTO temp.set_aside VALUES (?, ?, ?)', first, this.#batches, blobOf(range))
    this.#batches++
    this.#heldCount = 0
  }

  add(postings: Int32Array): void {
    for (let from = 0; from < postings.length;) {
      if (this.#heldCount === this.#held.length) this.#setAside()
      const part = postings.subarray(from, from + this.#held.length - this.#heldCount)
      this.#held.set(part, this.#heldCount)
      this.#heldCount += part.length
      from += part.length
    }
  }

  /** Every bucket with its postings, the last added first. */
  *byBucket(): Generator<[bucket: number, postings: Int32Array]> {
    const sql = 'SELECT postings FROM temp.set_aside WHERE first = ? ORDER BY batch DESC'
    for (const [first, latest] of this.#ranges()) {
      const earlier = this.#batches > 0 ? this.#index.all<{ postings: Uint8Array }>(sql, first) : []
      yield* mergeRange(first, [latest, ...earlier.map(({ postings }) => numbersIn(postings))])
    }
  }
}
