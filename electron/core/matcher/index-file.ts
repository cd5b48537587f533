import { existsSync, rmSync } from 'node:fs'
import type { Paths } from '../paths.ts'
import { Database } from '../storage/database.ts'

/** Raise it whenever the tables, the tokeniser or what is indexed changes. */
export const INDEX_VERSION = 1

export type IndexPaths = Pick<Paths, 'state'>
export const indexFile = ({ state }: IndexPaths): string => `${state}/match-index.db`

export const isCurrent = (index: Database): boolean =>
  index.get<{ user_version: number }>('PRAGMA user_version')?.user_version === INDEX_VERSION

export const isDamage = (error: unknown): boolean =>
  /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test((error as { code?: string } | null)?.code ?? '')

export function discardIndex(paths: IndexPaths): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(indexFile(paths) + suffix, { force: true })
}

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

/** A blob as numbers. SQLite's bytes need not be aligned. */
export const numbersIn = (blob: Uint8Array): Int32Array =>
  blob.byteOffset % 4 === 0
    ? new Int32Array(blob.buffer, blob.byteOffset, blob.length / 4)
    : new Int32Array(new Uint8Array(blob).buffer)

export const blobOf = (numbers: Int32Array): Uint8Array =>
  new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength)
