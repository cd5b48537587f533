// What an open app does on the network by itself. Nobody is there to ask, so none of it gives consent or a password.
import { toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Job, JobOptions } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { FRESH_MS, RETRY_MS } from '#core/services/community/refresh.ts'
import { storeSyncTrouble } from '#core/features/sync/trouble.ts'
import type { Core } from './core.ts'

const MINUTE_MS = 60_000
const SYNC_EVERY_MS = 15 * MINUTE_MS
/** So that a server that never answers does not hold up the rest for good. */
const GIVE_UP_MS = 10 * MINUTE_MS
const [SOURCES_DUE, SYNC_DUE] = ['sources_due', 'sync_due']

const isDue = (ctx: Context, key: string): boolean => Number(readMeta(ctx.db, key) ?? 0) <= ctx.now()
const postpone = (ctx: Context, key: string, wait: number): void =>
  writeMeta(ctx.db, key, String(ctx.now() + wait))

/** The next time is written first, so that it also applies after a failure, and another open app does not do it too. */
const takeTurn = (ctx: Context, key: string, wait: number): boolean =>
  isDue(ctx, key) &&
  ctx.db.write(() => {
    const isOurs = isDue(ctx, key)
    if (isOurs) postpone(ctx, key, wait)
    return isOurs
  })

const unattended = (signal: AbortSignal): JobOptions => ({
  unattended: true,
  signal: AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_MS)]),
})

/** The first check of a large source reads all of it, so it goes on only while the window `isIdle`. */
export async function checkSourcesIfDue(
  { context: ctx, call }: Core,
  signal: AbortSignal,
  isIdle = () => true,
): Promise<void> {
  if (ctx.db.isInDoubt || !isIdle() || !takeTurn(ctx, SOURCES_DUE, RETRY_MS)) return
  // Resting with the lock would hold up the very click that it makes way for.
  const givesWay = (job: Job): boolean => !isIdle() && !ctx.lock.isHeldBy(job)
  const { skills } = await call('updates.check', {}, { ...unattended(signal), givesWay })
  const onTheWeb = new Set(
    ctx.db
      .all<{ id: string }>("SELECT id FROM sm_skills WHERE origin ->> 'kind' NOT IN ('folder', 'archive')")
      .map(({ id }) => id),
  )
  const asked = skills.filter(({ id }) => onTheWeb.has(id))
  const wasOffline = asked.length > 0 && asked.every(({ state }) => state === 'failed')
  if (!wasOffline) postpone(ctx, SOURCES_DUE, FRESH_MS)
}

/** A sync would make a plan that they are reading out of date, and take the place of what they mean to undo. */
const isUserAtWork = (ctx: Context): boolean =>
  ctx.db.get(
    "SELECT 1 FROM (SELECT * FROM sm_operations ORDER BY id DESC LIMIT 1) WHERE via = 'app' AND abs(? - at) < ?",
    ctx.now(),
    MINUTE_MS,
  ) !== undefined

export async function syncIfDue({ context: ctx, call }: Core, signal: AbortSignal): Promise<void> {
  if (ctx.db.isInDoubt || !readSettings(ctx).autoSync || !ctx.db.get('SELECT 1 FROM sm_sync')) return
  if (isUserAtWork(ctx) || !takeTurn(ctx, SYNC_DUE, SYNC_EVERY_MS)) return
  const trouble = await call('sync.run', {}, unattended(signal)).then(
    ({ status, plan }): Message | undefined =>
      status === 'needs-consent'
        ? message('sync.autoNeedsYou')
        : (plan.conflicts[0]?.said ?? plan.failures[0]),
    (error: unknown) => toFailure(error).said,
  )
  if (!signal.aborted) storeSyncTrouble(ctx, trouble)
}
