import { AsyncLocalStorage } from 'node:async_hooks'

export interface Statement {
  /** The database's file. */
  file: string
  sql: string
  parameters: unknown[]
  /** Only its first row was read. */
  single: boolean
}

/** Is told of everything that one command reads. */
export interface ReadObserver {
  /** Returns the rows for the command to use. */
  rows: (statement: Statement, rows: object[]) => object[]
  /** `look` describes the thing, and says something else once it has changed. */
  disk: (key: string, look: () => string) => void
  clock: () => void
  /** Something that only running the command again can check, such as a program's output. */
  uncheckable: () => void
}

export const observers = new AsyncLocalStorage<ReadObserver | undefined>()

export const noteUncheckableRead = (): void => observers.getStore()?.uncheckable()
