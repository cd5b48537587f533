// The call log, and the writes that wait for a person.
import type { MessageCode } from '#shared/messages.ts'
import type { Call, Values } from '#shared/model/runnable.ts'
import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { flag } from '#core/foundation/db/rows.ts'
import { sha256 } from '#core/foundation/disk/hash-file.ts'
import { isValues } from '#core/kernel/manifests/inputs.ts'
import type { Version } from '#core/services/candidates/canary.ts'
import { forgetVanishedCode } from '../trust/code.ts'

const KEPT_MS = USAGE_WINDOW_DAYS * DAY_MS
const KEPT_PER_SKILL = 20_000
const PRUNE_EVERY = 100

const randomPart = (): string => Math.random().toString(36).slice(2, 10).padEnd(8, '0')
/** It need not be secret, and loading `node:crypto` would slow a hook down. */
export const newRequestId = (): string => `${Date.now().toString(36)}-${randomPart()}${randomPart()}`

function prune({ db, now }: LightContext): void {
  db.run('DELETE FROM sm_calls WHERE at < ?', now() - KEPT_MS)
  db.run(
    `DELETE FROM sm_calls WHERE rowid IN (SELECT id FROM (
       SELECT rowid AS id, row_number() OVER (PARTITION BY skill_uid ORDER BY at DESC, rowid DESC) AS place
       FROM sm_calls WHERE skill_uid IN (SELECT skill_uid FROM sm_calls GROUP BY 1 HAVING count(*) > @kept)
     ) WHERE place > @kept)`,
    { kept: KEPT_PER_SKILL },
  )
  forgetVanishedCode(db)
}

/** A confirmed write takes the place of its `pending` line. */
export function logCall(
  ctx: LightContext,
  uid: string,
  { trial, side }: Pick<Version, 'trial' | 'side'>,
  call: Omit<Call, 'skill' | 'at'>,
): void {
  const { lastInsertRowid } = ctx.db.run(
    `INSERT OR REPLACE INTO sm_calls
       (request_id, skill_uid, version, at, caller, status, error, detail, degraded, attempts, milliseconds, trial, side)
     VALUES
       (@requestId, @uid, @version, @at, @caller, @status, @error, @detail, @degraded, @attempts, @milliseconds, @trial, @side)`,
    { ...call, uid, at: ctx.now(), degraded: flag(call.degraded), trial, side },
  )
  if (Number(lastInsertRowid) % PRUNE_EVERY === 0) prune(ctx)
}

export interface Write {
  requestId: string
  uid: string
  codeHash: string
  input: Values
}

const inKeyOrder = (_: string, value: unknown): unknown =>
  isValues(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value

const writeDigest = ({ requestId, uid, codeHash, input }: Write): string =>
  sha256()
    .update(JSON.stringify([requestId, uid, codeHash, input], inKeyOrder))
    .digest('hex')

export function awaitConfirmation({ db, now }: LightContext, write: Write): void {
  db.write(() => {
    db.run('DELETE FROM sm_requests WHERE at < ?', now() - DAY_MS)
    db.run('INSERT INTO sm_requests VALUES (?, ?, ?)', write.requestId, writeDigest(write), now())
  })
}

/** Marks the request as used before its handler starts, so that no race or crash can run it twice. */
export function claim({ db, now }: LightContext, write: Write): MessageCode | undefined {
  return db.write(() => {
    const request = db.get<{ digest: string | null }>(
      'SELECT digest FROM sm_requests WHERE request_id = ? AND at >= ?',
      write.requestId,
      now() - DAY_MS,
    )
    if (!request) return 'run.noSuchRequest'
    if (request.digest === null) return 'run.alreadyConfirmed'
    if (request.digest !== writeDigest(write)) return 'run.requestDiffers'
    db.run('UPDATE sm_requests SET digest = NULL WHERE request_id = ?', write.requestId)
    return undefined
  })
}
