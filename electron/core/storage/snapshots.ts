import { hash } from 'node:crypto'
import { Refusal } from '#shared/errors.ts'
import { Database } from './database.ts'

export const hashOf = (content: Uint8Array | string): string => hash('sha256', content)

const BATCH_BYTES = 32_000_000

/** Bytes stored by their hash: the files of every iteration, and the list of files that makes each one. */
export class Snapshots {
  readonly #file: string
  readonly #unsaved = new Map<string, Buffer>()
  #unsavedBytes = 0
  #opened: Database | undefined

  constructor(file: string) {
    this.#file = file
  }

  get #db(): Database {
    if (!this.#opened) {
      // Blobs are only appended, and a write-ahead log would write each of them twice.
      this.#opened = new Database(this.#file, ['page_size = 16384', 'journal_mode = TRUNCATE'])
      this.#opened.exec('CREATE TABLE IF NOT EXISTS blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL)')
    }
    return this.#opened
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
    const bytes =
      this.#unsaved.get(key) ??
      this.#db.get<{ bytes: Buffer }>('SELECT bytes FROM blobs WHERE hash = ?', key)?.bytes
    if (!bytes) throw new Refusal('error.snapshotMissing', { path: this.#file })
    return bytes
  }

  close(): void {
    this.#opened?.close()
  }
}
