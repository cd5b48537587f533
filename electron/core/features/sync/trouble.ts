// Why the last automatic sync did not finish. It is shown with the status, until a later sync does finish.
import type { Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import { deleteMeta, readMeta, writeMeta } from '#core/foundation/db/database.ts'

const TROUBLE = 'sync_trouble'

export function storeSyncTrouble(ctx: Context, said: Message | undefined): void {
  if (said) writeMeta(ctx.db, TROUBLE, JSON.stringify({ at: ctx.now(), said }))
  else deleteMeta(ctx.db, TROUBLE)
}

export function syncTroubleSince(ctx: Context, lastSync: number | null): Message | undefined {
  const trouble = JSON.parse(readMeta(ctx.db, TROUBLE) ?? 'null') as { at: number; said: Message } | null
  return trouble && trouble.at >= (lastSync ?? 0) && readSettings(ctx).autoSync ? trouble.said : undefined
}
