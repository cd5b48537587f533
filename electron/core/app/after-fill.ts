import type { Context } from '#core/foundation/context/context.ts'
import { rescore } from '#core/services/ranking/rescore.ts'

/** Brings up to date what is worked out from the skills' vectors. It follows any command that made or removed some. */
export function afterFill(ctx: Context): Promise<void> {
  return ctx.lock.hold(ctx.job, async () => {
    await rescore(ctx)
  })
}
