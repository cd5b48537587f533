import { Refusal } from '#shared/errors.ts'
import { nodeCrypto } from '#core/foundation/base/crypto.ts'
import { corruption, isCorruption } from './damage.ts'
import { Database } from './database.ts'
import { cutIntoPieces, LARGEST_PIECE } from './pieces.ts'

export const hashOf = (content: Uint8Array | string): string => nodeCrypto().hash('sha256', content)

const BATCH_BYTES = 32_000_000

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS wholes (hash TEXT PRIMARY KEY, pieces BLOB NOT NULL)`

/** A list of pieces is their hashes, 32 bytes each. */
const keysIn = (list: Buffer): string[] => list.toString('hex').match(/.{64}/g) ?? []

/**
 * Bytes stored by their hash: the files of every iteration, and the list of files that makes each one.
 * Anything large is stored in pieces, so that a new version costs about as much as what changed in it.
 */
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
    this.#opened.exec(SCHEMA)
    return this.#opened
  }

  get isInDoubt(): boolean {
    return this.hasWrongBytes || (this.#opened?.isInDoubt ?? this.#wouldNotOpen)
  }

  /** Call `save` before recording the returned hash anywhere. */
  put(bytes: Buffer): string {
    if (this.#unsavedBytes > BATCH_BYTES) this.save()
    const key = hashOf(bytes)
    this.#unsaved.set(key, bytes)
    this.#unsavedBytes += bytes.length
    return key
  }

  save(): void {
    if (this.#unsaved.size === 0) return
    this.#db.write(() => {
      const insert = (key: string, bytes: Buffer): string => {
        this.#db.run('INSERT OR IGNORE INTO blobs (hash, bytes) VALUES (?, ?)', key, bytes)
        return key
      }
      for (const [key, bytes] of this.#unsaved) {
        if (bytes.length <= LARGEST_PIECE) insert(key, bytes)
        else if (!this.#isSaved(key)) {
          const keys = cutIntoPieces(bytes).map((piece) => insert(hashOf(piece), piece))
          this.#db.run('INSERT INTO wholes VALUES (?, ?)', key, Buffer.from(keys.join(''), 'hex'))
        }
      }
    })
    this.#unsaved.clear()
    this.#unsavedBytes = 0
  }

  #blob(key: string): Buffer | undefined {
    return this.#db.get<{ bytes: Buffer }>('SELECT bytes FROM blobs WHERE hash = ?', key)?.bytes
  }

  /** Puts together what a list of pieces names. The caller checks the result against its hash. */
  join(list: Buffer): Buffer {
    return Buffer.concat(keysIn(list).flatMap((piece) => this.#blob(piece) ?? []))
  }

  get(key: string): Buffer {
    const unsaved = this.#unsaved.get(key)
    if (unsaved) return unsaved
    let bytes = this.#blob(key)
    if (!bytes) {
      const whole = this.#db.get<{ pieces: Buffer }>('SELECT pieces FROM wholes WHERE hash = ?', key)
      if (!whole) throw new Refusal('error.snapshotMissing', { path: this.#file })
      bytes = this.join(whole.pieces)
    }
    if (hashOf(bytes) === key) return bytes
    this.hasWrongBytes = true
    throw corruption(`${this.#file} is damaged`)
  }

  #isSaved(key: string): boolean {
    const query = 'SELECT 1 FROM blobs WHERE hash = @key UNION ALL SELECT 1 FROM wholes WHERE hash = @key'
    return this.#db.get(query, { key }) !== undefined
  }

  /** False once a clean-up or damage has taken it. */
  has(key: string): boolean {
    return this.#unsaved.has(key) || this.#isSaved(key)
  }

  /** How much of something that was just `put` is not stored yet. */
  newBytesIn(key: string): number {
    const bytes = this.#unsaved.get(key)
    if (!bytes) return 0
    const pieces = bytes.length <= LARGEST_PIECE ? [bytes] : cutIntoPieces(bytes)
    return pieces.reduce((sum, piece) => sum + (this.#isSaved(hashOf(piece)) ? 0 : piece.length), 0)
  }

  /** Everything but the `needed` keys and their pieces: its keys, its size, and how many files it makes. */
  spare(needed: Set<string>): { keys: Set<string>; bytes: number; files: number } {
    const [keptPieces, sparePieces] = [new Set<string>(), new Set<string>()]
    for (const { hash: key, pieces } of this.#db.all<{ hash: string; pieces: Buffer }>(
      'SELECT * FROM wholes',
    ))
      for (const piece of keysIn(pieces)) (needed.has(key) ? keptPieces : sparePieces).add(piece)
    const rows = this.#db
      .all<{ hash: string; size: number }>(
        'SELECT hash, length(bytes) AS size FROM blobs UNION ALL SELECT hash, length(pieces) FROM wholes',
      )
      .filter((row) => !needed.has(row.hash) && !keptPieces.has(row.hash))
    const keys = new Set(rows.map((row) => row.hash))
    return {
      keys,
      bytes: rows.reduce((sum, { size }) => sum + size, 0),
      files: keys.difference(sparePieces).size,
    }
  }

  /** Deletes for good, and gives the space back to the disk. */
  discard(keys: string[]): void {
    this.#db.write(() => {
      for (const table of ['wholes', 'blobs'])
        this.#db.run(
          `DELETE FROM ${table} WHERE hash IN (SELECT value FROM json_each(?))`,
          JSON.stringify(keys),
        )
    })
    this.#db.exec('VACUUM')
  }

  /** The next use opens it again. */
  close(): void {
    this.#opened?.close()
    this.#opened = undefined
    this.#wouldNotOpen = this.hasWrongBytes = false
  }
}
