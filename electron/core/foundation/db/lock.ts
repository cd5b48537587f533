import { truncateSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import type { Job } from '#core/foundation/base/job.ts'
import { isBusy, isCorruption } from './damage.ts'
import { pause, RETRY_MS, sqlitePath } from './database.ts'

/**
 * One writer of skill and tool folders at a time, across processes. It is a write transaction on an empty
 * database of its own: the system frees it on a crash, and the shared database stays open to writers.
 */
export class Lock {
  readonly #connection: Sqlite.Database
  #waiting = 0
  #holder: Job | undefined

  constructor(file: string) {
    this.#connection = new Sqlite(sqlitePath(file), { timeout: 0 })
  }

  #tryAcquire(mayEmpty = true): boolean {
    if (this.#connection.inTransaction) return false
    try {
      this.#connection.exec('BEGIN IMMEDIATE')
      return true
    } catch (error) {
      if (isBusy(error)) return false
      if (!mayEmpty || !isCorruption(error)) throw error
      // It holds no data. Emptied in place, it stays the file that the other processes lock.
      truncateSync(this.#connection.name)
      return this.#tryAcquire(false)
    }
  }

  /** Something else in this process is waiting for it. */
  get isWanted(): boolean {
    return this.#waiting > 0
  }

  isHeldBy(job: Job): boolean {
    return this.#holder === job
  }

  /** Not re-entrant. */
  async hold<Result>(job: Job, work: () => Promise<Result>): Promise<Result> {
    while (!this.#tryAcquire()) {
      this.#waiting++
      await setTimeout(RETRY_MS)
      this.#waiting--
      job.throwIfCancelled()
    }
    this.#holder = job
    return this.#holding(work)
  }

  async #holding<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work()
    } finally {
      this.#holder = undefined
      this.#connection.exec('ROLLBACK')
    }
  }

  /** For opening the library, when nothing else in this process can be holding it. */
  holdBlocking(work: () => void): void {
    while (!this.#tryAcquire()) pause()
    try {
      work()
    } finally {
      this.#connection.exec('ROLLBACK')
    }
  }

  async holdIfFree(work: () => Promise<void>): Promise<void> {
    if (this.#tryAcquire()) await this.#holding(work)
  }

  close(): void {
    this.#connection.close()
  }
}
