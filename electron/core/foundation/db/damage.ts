import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { errorCode, isWritable } from '#core/foundation/disk/locate.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { remove } from '#core/foundation/disk/remove.ts'

/** A database that is busy, read-only or on a full disk is not damaged. */
export const isCorruption = (error: unknown): boolean =>
  /^SQLITE_(?:CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(errorCode(error) ?? '') ||
  /^SqliteError: (?:no such table: sm_|unsupported file format)/.test(String(error))

export const isBusy = (error: unknown): boolean => errorCode(error)?.startsWith('SQLITE_BUSY') === true

export const corruption = (what: string): Error => Object.assign(new Error(what), { code: 'SQLITE_CORRUPT' })

// A bad page shows only to the query that reads it, and a hook cannot stay to mend it.
const markFile = ({ state }: Paths): string => join(state, 'check-database')

export function markForCheck(paths: Paths): void {
  if (isWritable(paths.state)) writeFileSync(markFile(paths), '')
}

export const isMarkedForCheck = (paths: Paths): boolean => existsSync(markFile(paths))

export const clearMark = (paths: Paths): void => remove(markFile(paths))
