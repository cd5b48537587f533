import type { LightContext } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'

/** A false alarm is a key in `sm_settled`: this prefix, the value's hash, a space, and where it was cleared. */
export const PREFIX = 'false-alarm:'

export function storedFalseAlarms({ db }: LightContext): { key: string; hash: string; place: string }[] {
  return db.all<{ key: string }>(`SELECT key FROM sm_settled WHERE key GLOB '${PREFIX}*'`).map(({ key }) => {
    const space = key.indexOf(' ')
    return { key, hash: key.slice(PREFIX.length, space), place: key.slice(space + 1) }
  })
}

export const clearedHashes = (ctx: LightContext): Set<string> =>
  new Set(storedFalseAlarms(ctx).map(({ hash }) => hash))

export const isAmong = (hashes: Set<string>, value: string | Uint8Array): boolean =>
  hashes.size > 0 && hashes.has(hashOf(value))

/** Returns a test for the values, and the whole files, that a person has said are no secrets. */
export function clearedIn(ctx: LightContext): (value: string | Uint8Array) => boolean {
  const hashes = clearedHashes(ctx)
  return (value) => isAmong(hashes, value)
}
