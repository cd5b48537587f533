// For databases that hold only what can be worked out again.
import { errorCode } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'

export const isDamage = (error: unknown): boolean =>
  /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(errorCode(error) ?? '')

export function discardDatabase(file: string): void {
  for (const suffix of ['-wal', '-shm', '-journal', '']) remove(file + suffix)
}
