import type { Context } from '#core/foundation/context/context.ts'
import { refreshFit } from '#core/services/fit/refresh.ts'
import { rescore } from '#core/services/ranking/rescore.ts'

/** Brings up to date what is worked out from the skills' vectors. It follows any command that made or removed some. */
export async function afterFill(ctx: Context): Promise<void> {
  // On the command line somebody is waiting, and the commands that need the fit work it out themselves.
  if (ctx.via !== 'cli') await refreshFit(ctx)
  await ctx.lock.hold(ctx.job, async () => {
    await rescore(ctx)
  })
}
