import type { Job } from '#core/foundation/base/job.ts'
import { Database } from '#core/foundation/db/database.ts'
import { journalModeFor } from '#core/foundation/db/journal-mode.ts'
import { lookupWords } from '#core/services/cards/known-errors.ts'
import type { CheckedCards } from '#core/services/risks/checked-cards.ts'
import type { IndexedText } from './document.ts'
import {
  blobOf,
  type CardEntry,
  entriesIn,
  type Entry,
  INDEX_VERSION,
  indexFile,
  isCurrent,
  numbersIn,
  readBucket,
  type IndexPaths,
} from './index-file.ts'
import { NewPostings } from './new-postings.ts'
import { bucketOf, BUCKETS, PROFILE, SLOT_SHIFT } from './postings.ts'
import { vocabularyPostings } from './vocabulary.ts'

const SCHEMA = `
  CREATE TABLE skills (slot INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, fingerprint TEXT NOT NULL);
  CREATE TABLE cards (slot INTEGER PRIMARY KEY, skill_slot INTEGER NOT NULL, slug TEXT NOT NULL, title TEXT NOT NULL, path TEXT NOT NULL);
  CREATE INDEX cards_by_skill ON cards (skill_slot);
  CREATE TABLE checked_cards (skill_slot INTEGER PRIMARY KEY, checked TEXT NOT NULL);
  CREATE TABLE error_words (word TEXT NOT NULL, skill_slot INTEGER NOT NULL, PRIMARY KEY (word, skill_slot)) WITHOUT ROWID;
  CREATE INDEX error_words_by_skill ON error_words (skill_slot);
  CREATE TABLE buckets (bucket INTEGER PRIMARY KEY, postings BLOB NOT NULL);
  CREATE TABLE buckets_used (slot INTEGER PRIMARY KEY, bits BLOB NOT NULL);
  CREATE TABLE totals (skills INTEGER NOT NULL, edition INTEGER NOT NULL, profiles BLOB NOT NULL);
  INSERT INTO totals VALUES (0, 0, x'');
  PRAGMA user_version = ${INDEX_VERSION};
`

function bucketBits({ postings }: IndexedText): Uint8Array {
  const bits = new Uint8Array(BUCKETS / 8)
  for (let at = 0; at < postings.length; at += 2) {
    const bucket = bucketOf(postings[at] ?? 0)
    bits[bucket >> 3] = (bits[bucket >> 3] ?? 0) | (1 << (bucket & 7))
  }
  return bits
}

/** One transaction on the index: readers see none of it until `commit`, and closing without it changes nothing. */
export class IndexWriter {
  readonly #index: Database
  readonly #added: NewPostings
  readonly #profiles = new Map<number, Int32Array>()
  /** By slot. */
  readonly #isRemoved = new Uint8Array(2 ** (32 - SLOT_SHIFT))
  /** A bit for each bucket that holds postings of a removed skill. */
  readonly #stale = new Uint8Array(BUCKETS / 8)

  constructor(paths: IndexPaths) {
    this.#index = new Database(indexFile(paths), [journalModeFor(indexFile(paths)), 'cache_size = -1000'])
    this.#added = new NewPostings(this.#index)
  }

  /** Returns what is indexed so far of these skills, or of all. An index of another version is emptied. */
  begin(uids?: string[]): Entry[] {
    this.#index.exec('BEGIN IMMEDIATE')
    if (!isCurrent(this.#index)) {
      const tables = this.#index.all<{ name: string }>("SELECT name FROM sqlite_master WHERE type = 'table'")
      for (const { name } of tables) this.#index.exec(`DROP TABLE "${name}"`)
      this.#index.exec(SCHEMA)
      this.#added.add(vocabularyPostings())
    }
    return entriesIn(this.#index, uids)
  }

  /** The slots that skills and cards hold. */
  takenSlots(): Set<number> {
    const taken = this.#index.get<{ slots: string }>(
      'SELECT json_group_array(slot) AS slots FROM (SELECT slot FROM skills UNION ALL SELECT slot FROM cards)',
    )
    return new Set(JSON.parse(taken?.slots ?? '[]') as number[])
  }

  /** Removes a skill with its cards. */
  remove(slot: number): void {
    this.#index.run('DELETE FROM skills WHERE slot = ?', slot)
    this.#index.run('DELETE FROM checked_cards WHERE skill_slot = ?', slot)
    this.#index.run('DELETE FROM error_words WHERE skill_slot = ?', slot)
    const cards = this.#index.all<{ slot: number }>(
      'DELETE FROM cards WHERE skill_slot = ? RETURNING slot',
      slot,
    )
    for (const each of [{ slot }, ...cards]) this.#vacate(each.slot)
  }

  #vacate(slot: number): void {
    const used = this.#index.get<{ bits: Uint8Array }>(
      'DELETE FROM buckets_used WHERE slot = ? RETURNING bits',
      slot,
    )
    used?.bits.forEach((bits, at) => (this.#stale[at] = (this.#stale[at] ?? 0) | bits))
    this.#isRemoved[slot] = 1
  }

  add(entry: Entry, text: IndexedText): void {
    this.#index.run('INSERT INTO skills VALUES (@slot, @uid, @fingerprint)', entry)
    this.#fill(entry.slot, text)
  }

  addCard(entry: CardEntry, text: IndexedText): void {
    this.#index.run('INSERT INTO cards VALUES (@slot, @skill_slot, @slug, @title, @path)', entry)
    this.#fill(entry.slot, text)
  }

  /** Keeps a skill's cards ready for hooks to deliver. */
  addChecked(slot: number, checked: CheckedCards): void {
    this.#index.run('INSERT INTO checked_cards VALUES (?, ?)', slot, JSON.stringify(checked))
    for (const word of new Set(checked.cards.flatMap(lookupWords)))
      this.#index.run('INSERT INTO error_words VALUES (?, ?)', word, slot)
  }

  #fill(slot: number, text: IndexedText): void {
    this.#index.run('INSERT INTO buckets_used VALUES (?, ?)', slot, bucketBits(text))
    this.#added.add(text.postings)
    this.#profiles.set(slot, text.profile)
  }

  #writeBucket(bucket: number, added: Int32Array): void {
    const before = readBucket(this.#index, bucket)
    const after = new Int32Array(before.length + added.length)
    const dropped: number[] = []
    let length = 0
    for (let at = 0; at < before.length; at += 2) {
      const term = before[at] ?? 0
      const posting = before[at + 1] ?? 0
      if (this.#isRemoved[posting >>> SLOT_SHIFT]) dropped.push(term, posting)
      else {
        after[length++] = term
        after[length++] = posting
      }
    }
    // An edited skill mostly gets its slot back, and keeps the count of most words. A common word's bucket is large.
    if (dropped.length === added.length && dropped.every((number, at) => number === added[at])) return
    after.set(added, length)
    this.#index.run(
      'INSERT OR REPLACE INTO buckets VALUES (?, ?)',
      bucket,
      blobOf(after.subarray(0, length + added.length)),
    )
  }

  #writeTotals(): void {
    const totals = this.#index.get<{ profiles: Uint8Array; slots: number }>(
      'SELECT profiles, (SELECT coalesce(max(slot) + 1, 0) FROM buckets_used) AS slots FROM totals',
    )
    const profiles = new Int32Array(PROFILE.size * (totals?.slots ?? 0))
    profiles.set(numbersIn(totals?.profiles).subarray(0, profiles.length))
    for (const [slot, profile] of this.#profiles) profiles.set(profile, PROFILE.size * slot)
    this.#index.run(
      'UPDATE totals SET skills = (SELECT count(*) FROM skills), edition = random() >> 12, profiles = ?',
      blobOf(profiles),
    )
  }

  async commit(job: Job): Promise<void> {
    for (const [bucket, added] of this.#added.byBucket()) {
      const isStale = (this.#stale[bucket >> 3] ?? 0) & (1 << (bucket & 7))
      if (added.length === 0 && !isStale) continue
      this.#writeBucket(bucket, added)
      await job.step('indexing', bucket, BUCKETS)
    }
    this.#writeTotals()
    this.#index.exec('COMMIT')
  }

  close(): void {
    this.#index.close()
  }
}
