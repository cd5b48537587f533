import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import {
  CANARIES,
  judge,
  markActedOn,
  releaseOf,
  servingCanary,
  type CanaryTrial,
} from '#core/services/candidates/canary.ts'

/** Withdraws the canaries that did worse. Nothing runs in the background, so this runs after scans and calls. */
export async function settleCanaries(ctx: Context, { judging = false } = {}): Promise<void> {
  for (const canary of ctx.db.all<CanaryTrial>(`${CANARIES} WHERE state = 'running' AND NOT acted`)) {
    if ((judging ? judge(ctx, canary) : canary.verdict) !== 'worse') continue
    const { runOperation } = await import('#core/kernel/operations/run-operation.ts')
    const { endCanary } = await import('./canary-end.ts')
    await runOperation({ ...ctx, author: 'canary' }, {}, (draft) => {
      // Another process may have come first.
      const now = servingCanary(ctx, { uid: canary.skill_uid })
      if (now?.id !== canary.id || now.state !== 'running') return
      const { tag } = releaseOf(canary, 'candidate')
      draft.summary = message('op.canaryWorse', { skill: canary.name, tag })
      endCanary(draft, canary, 'withdrawn')
    })
    markActedOn(ctx, canary)
  }
}
