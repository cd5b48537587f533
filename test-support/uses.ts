import type { Context } from '#core/foundation/context/context.ts'
import { usesBetween, withLoads } from '#core/services/usage/uses.ts'

/** Every stored use, in the order in which their first loads were recorded. */
export const allUses = (ctx: Context) =>
  withLoads(
    ctx,
    ctx.db
      .all<{ uid: string }>('SELECT uid FROM sm_skills')
      .flatMap(({ uid }) => usesBetween(ctx, uid, -Infinity))
      .sort((a, b) => a.serial - b.serial),
  )
