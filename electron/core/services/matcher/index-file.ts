import { existsSync } from 'node:fs'
import { corruption } from '#core/foundation/db/damage.ts'
import { Database } from '#core/foundation/db/database.ts'
import { discardDatabase, isDamage } from '#core/foundation/db/disposable.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'

/** Raise it whenever the tables, the tokeniser or what is indexed changes. */
export const INDEX_VERSION = 5

export type IndexPaths = Pick<Paths, 'state'>
export const indexFile = ({ state }: IndexPaths): string => `${state}/match-index.db`

export const isCurrent = (index: Database): boolean =>
  index.get<{ user_version: number }>('PRAGMA user_version')?.user_version === INDEX_VERSION

export const discardIndex = (paths: IndexPaths): void => discardDatabase(indexFile(paths))

/** Reads one committed state of the index. `undefined` if there is none to read; a damaged one is discarded. */
export function readIndex<Result>(paths: IndexPaths, read: (index: Database) => Result): Result | undefined {
  if (!existsSync(indexFile(paths))) return undefined
  try {
    const index = new Database(indexFile(paths), [])
    try {
      index.exec('BEGIN')
      return isCurrent(index) ? read(index) : undefined
    } finally {
      index.close()
    }
  } catch (error) {
    if (!isDamage(error)) throw error
    discardIndex(paths)
    return undefined
  }
}

export function numbersIn(blob: Uint8Array | undefined): Int32Array {
  if (!blob) return new Int32Array()
  if (blob.length % 4 !== 0) throw corruption('The match index is damaged')
  const aligned = blob.byteOffset % 4 === 0 ? blob : new Uint8Array(blob)
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4)
}

export const readBucket = (index: Database, bucket: number): Int32Array =>
  numbersIn(
    index.get<{ postings: Uint8Array }>('SELECT postings FROM buckets WHERE bucket = ?', bucket)?.postings,
  )

export const blobOf = (numbers: Int32Array): Uint8Array =>
  new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength)

export interface Entry {
  slot: number
  uid: string
  fingerprint: string
}

/** A card has a slot of its own, beside its skill's. */
export interface CardEntry {
  slot: number
  skill_slot: number
  slug: string
  title: string
  path: string
}

export const AMONG_UIDS = 'uid IN (SELECT value FROM json_each(?))'
const ENTRIES = 'SELECT slot, uid, fingerprint FROM skills'

export const entriesIn = (index: Database, uids?: string[]): Entry[] =>
  uids ? index.all(`${ENTRIES} WHERE ${AMONG_UIDS}`, JSON.stringify(uids)) : index.all(ENTRIES)

/** Differs after every change to the index. */
export const editionOf = (index: Database): number | undefined =>
  index.get<{ edition: number }>('SELECT edition FROM totals')?.edition
