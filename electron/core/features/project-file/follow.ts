import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { makeWayForPins } from '#core/features/targets/make-way.ts'
import { readPinnedVersions } from './versions.ts'

function plan(draft: Draft): void {
  draft.summary = message('op.holdPins')
  makeWayForPins(draft)
}

/** Keeps pins holding after someone has edited a copy, a tool's settings or a skill's name, or deleted an alias. */
export async function followOutsideChanges(ctx: Context): Promise<void> {
  await ctx.lock.hold(ctx.job, () => readPinnedVersions(ctx))
  const trial = new Draft(ctx)
  plan(trial)
  if (!trial.isEmpty) await runOperation(ctx, {}, plan)
}
