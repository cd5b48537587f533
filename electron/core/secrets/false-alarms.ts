import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { FalseAlarm } from '#shared/model/secrets.ts'
import type { LightContext } from '../context.ts'
import type { Draft } from '../operations/draft.ts'
import { hashOf } from '../storage/snapshots.ts'

/** A false alarm is a key in `sm_settled`: this prefix, the value's hash, a space, and where it was cleared. */
const PREFIX = 'false-alarm:'
const ID_LENGTH = 8

function stored({ db }: LightContext): { key: string; hash: string; place: string }[] {
  return db.all<{ key: string }>(`SELECT key FROM sm_settled WHERE key GLOB '${PREFIX}*'`).map(({ key }) => {
    const space = key.indexOf(' ')
    return { key, hash: key.slice(PREFIX.length, space), place: key.slice(space + 1) }
  })
}

export const clearedHashes = (ctx: LightContext): Set<string> => new Set(stored(ctx).map(({ hash }) => hash))

/** Returns a test for the values that a person has said are no secrets. */
export function clearedIn(ctx: LightContext): (value: string) => boolean {
  const hashes = clearedHashes(ctx)
  return (value) => hashes.size > 0 && hashes.has(hashOf(value))
}

export const listFalseAlarms = (ctx: LightContext): FalseAlarm[] =>
  stored(ctx)
    .map(({ hash, place }) => ({ id: hash.slice(0, ID_LENGTH), place }))
    .sort((a, b) => a.place.localeCompare(b.place))

export function putFalseAlarm(draft: Draft, hash: string, place: string): void {
  draft.put('sm_settled', { key: `${PREFIX}${hash} ${place}` })
  draft.subjects.add(PREFIX + hash)
}

export function planRevoke(draft: Draft, { id }: { id: string }): void {
  const alarm = stored(draft.ctx).find(({ hash }) => hash.slice(0, ID_LENGTH) === id)
  if (!alarm) throw new Refusal('secrets.noSuchAlarm', { id })
  draft.delete('sm_settled', alarm)
  draft.subjects.add(PREFIX + alarm.hash)
  draft.summary = message('op.revokeFalseAlarm', { place: alarm.place })
}
