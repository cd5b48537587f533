import { hash } from 'node:crypto'
import { Refusal } from '#shared/errors.ts'
import { corruption, isCorruption } from './damage.ts'
import { Database } from './database.ts'

export const hashOf = (content: Uint8Array | string): string => hash('sha256', content)

const BATCH_BYTES = 32_000_000

/** Bytes stored by their hash: the files of every iteration, and the list of files that makes each one. */
export class Snapshots {
  readonly #file: string
  readonly #unsaved = new Map<string, Buffer>()
  #unsavedBytes = 0
  #opened: Database | undefined
  #wouldNotOpen = false
  /** A blob was not what its key says, which SQLite's own check cannot see. */
  hasWrongBytes = false

  constructor(file: string) {
    this.#file = file
  }

  get #db(): Database {
    if (this.#opened) return this.#opened
    try {
      // Blobs are only appended, and a write-ahead log would write each of them twice.
      this.#opened = new Database(this.#file, ['page_size = 16384', 'journal_mode = TRUNCATE'])
    } catch (error) {
      this.#wouldNotOpen = isCorruption(error)
      throw error
    }
    this.#opened.exec('CREATE TABLE IF NOT EXISTS blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL)')
    return this.#opened
  }

  get isInDoubt(): boolean {
    return this.hasWrongBytes || (this.#opened?.isInDoubt ?? this.#wouldNotOpen)
  }

  /** Call `save` before recording the returned hash anywhere. */
  put(bytes: Buffer): string {
    const key = hashOf(bytes)
    this.#unsaved.set(key, bytes)
    this.#unsavedBytes += bytes.length
    if (this.#unsavedBytes > BATCH_BYTES) this.save()
    return key
  }

  save(): void {
    if (this.#unsaved.size === 0) return
    this.#db.write(() => {
      for (const [key, bytes] of this.#unsaved) {
        this.#db.run('INSERT OR IGNORE INTO blobs (hash, bytes) VALUES (?, ?)', key, bytes)
      }
    })
    this.#unsaved.clear()
    this.#unsavedBytes = 0
  }

  get(key: string): Buffer {
    const unsaved = this.#unsaved.get(key)
    if (unsaved) return unsaved
    const bytes = this.#db.get<{ bytes: Buffer }>('SELECT bytes FROM blobs WHERE hash = ?', key)?.bytes
    if (!bytes) throw new Refusal('error.snapshotMissing', { path: this.#file })
    if (hashOf(bytes) === key) return bytes
    this.hasWrongBytes = true
    throw corruption(`${this.#file} is damaged`)
  }

  /** False once a clean-up or damage has taken it. */
  has(key: string): boolean {
    return this.#unsaved.has(key) || this.#db.get('SELECT 1 FROM blobs WHERE hash = ?', key) !== undefined
  }

  /** Of everything saved, in bytes by key. */
  sizes(): Map<string, number> {
    const rows = this.#db.all<{ hash: string; size: number }>('SELECT hash, length(bytes) AS size FROM blobs')
    return new Map(rows.map((row) => [row.hash, row.size]))
  }

  /** Deletes for good, and gives the space back to the disk. */
  discard(keys: string[]): void {
    this.#db.run('DELETE FROM blobs WHERE hash IN (SELECT value FROM json_each(?))', JSON.stringify(keys))
    this.#db.exec('VACUUM')
  }

  /** The next use opens it again. */
  close(): void {
    this.#opened?.close()
    this.#opened = undefined
    this.#wouldNotOpen = this.hasWrongBytes = false
  }
}
