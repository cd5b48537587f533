import { randomUUID } from 'node:crypto'
import type { Call } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'

/** Fills the call log with a past that would take too long to run. */
export function logCalls({ db, now }: Context, id: string, count: number, call: Partial<Call> = {}): void {
  const { version = '1.0.0', at = now(), caller = 'cli', status = 'success', error = null } = call
  db.write(() => {
    for (let index = 1; index <= count; index++) {
      db.run(
        `INSERT INTO sm_calls (request_id, skill_uid, version, at, caller, status, error, degraded, attempts, milliseconds)
         SELECT ?, uid, ?, ?, ?, ?, ?, ?, 1, ? FROM sm_skills WHERE id = ?`,
        randomUUID(),
        version,
        at,
        caller,
        status,
        error,
        Number(call.degraded ?? false),
        call.milliseconds ?? index,
        id,
      )
    }
  })
}
