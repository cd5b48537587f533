import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { reapply } from '#core/features/targets/apply.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { allPresets, Resolver } from '#core/features/targets/resolve-presets.ts'
import { isOutdated } from '#core/features/targets/status.ts'

/** Happens by itself, and only to a Top N that the user has set to follow the ranking. */
export async function followRanking(ctx: Context): Promise<void> {
  const following = new Set(
    allPresets(ctx)
      .filter(({ follow }) => follow)
      .map(({ uid }) => uid),
  )
  await runOperation({ ...ctx, author: 'ranking' }, {}, async (draft) => {
    const layout = new Layout(ctx)
    const resolver = new Resolver(layout)
    const targets = layout.targets.filter(
      (target) =>
        target.presets.some((uid) => following.has(uid)) &&
        isFolder(target.dir) &&
        isOutdated(layout, resolver, target),
    )
    draft.summary = message('op.follow', { tools: targets.map(({ tool }) => tool.name).join(', ') })
    await reapply(draft, layout, targets, { onConflict: 'skip' })
  })
}
