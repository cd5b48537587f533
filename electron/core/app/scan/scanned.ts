import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'

const SCANNED = 'scanned'

export const hasScanned = (ctx: Context): boolean => readMeta(ctx.db, SCANNED) !== undefined

export function noteFirstScan(ctx: Context): void {
  if (!hasScanned(ctx)) writeMeta(ctx.db, SCANNED, 'yes')
}
