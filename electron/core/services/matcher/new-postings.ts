import type { Database } from '#core/foundation/db/database.ts'
import { blobOf, numbersIn } from './index-file.ts'
import { bucketOf, BUCKETS } from './postings.ts'

/** Four megabytes. A library of 10,000 skills has thirty times as many. */
const MOST_HELD = 1_000_000
/** So many buckets are stored and read back together. */
const RANGE = 128

/** All the postings in order of bucket, and where each bucket's begin. */
function sortByBucket(lists: Int32Array[]): { sorted: Int32Array; starts: Int32Array } {
  const ends = new Int32Array(BUCKETS + 1)
  for (const postings of lists) {
    for (let at = 0; at < postings.length; at += 2) {
      const bucket = bucketOf(postings[at] ?? 0)
      ends[bucket] = (ends[bucket] ?? 0) + 2
    }
  }
  for (let bucket = 1; bucket <= BUCKETS; bucket++)
    ends[bucket] = (ends[bucket] ?? 0) + (ends[bucket - 1] ?? 0)
  const sorted = new Int32Array(ends[BUCKETS] ?? 0)
  // Each bucket fills from its end, which leaves its start behind.
  for (const postings of lists) {
    for (let at = 0; at < postings.length; at += 2) {
      const term = postings[at] ?? 0
      const to = (ends[bucketOf(term)] = (ends[bucketOf(term)] ?? 0) - 2)
      sorted[to] = term
      sorted[to + 1] = postings[at + 1] ?? 0
    }
  }
  return { sorted, starts: ends }
}

/** The postings that one transaction adds. All but the latest wait in a temporary table, which SQLite keeps on disk. */
export class NewPostings {
  readonly #index: Database
  readonly #mostHeld: number
  /** For each batch that was set aside, where its buckets begin. */
  readonly #batches: Int32Array[] = []
  #held: Int32Array[] = []
  #heldCount = 0

  constructor(index: Database, mostHeld = MOST_HELD) {
    this.#index = index
    this.#mostHeld = mostHeld
  }

  add(postings: Int32Array): void {
    this.#held.push(postings)
    this.#heldCount += postings.length
    if (this.#heldCount < this.#mostHeld) return
    const { sorted, starts } = sortByBucket(this.#held)
    this.#index.exec(`PRAGMA temp.cache_size = -1000;
      CREATE TEMP TABLE IF NOT EXISTS set_aside (first, batch, postings, PRIMARY KEY (first, batch))`)
    for (let first = 0; first < BUCKETS; first += RANGE) {
      const range = blobOf(sorted.subarray(starts[first], starts[first + RANGE]))
      this.#index.run('INSERT INTO temp.set_aside VALUES (?, ?, ?)', first, this.#batches.length, range)
    }
    this.#batches.push(starts)
    this.#held = []
    this.#heldCount = 0
  }

  /** Every bucket with its postings, the last added first. */
  *byBucket(): Generator<[bucket: number, postings: Int32Array]> {
    const latest = sortByBucket(this.#held)
    const sql = 'SELECT postings FROM temp.set_aside WHERE first = ? AND batch = ?'
    for (let first = 0; first < BUCKETS; first += RANGE) {
      const earlier = this.#batches.map((starts, batch) => ({
        starts,
        range: numbersIn(this.#index.get<{ postings: Uint8Array }>(sql, first, batch)?.postings),
      }))
      for (let bucket = first; bucket < first + RANGE; bucket++) {
        const own = latest.sorted.subarray(latest.starts[bucket], latest.starts[bucket + 1])
        const parts = earlier.map(({ starts, range }) => {
          const at = (each: number): number => (starts[each] ?? 0) - (starts[first] ?? 0)
          return range.subarray(at(bucket), at(bucket + 1))
        })
        yield [
          bucket,
          parts.length > 0 ? numbersIn(Buffer.concat([own, ...parts.reverse()].map(blobOf))) : own,
        ]
      }
    }
  }
}
