import type { Context } from '#core/foundation/context/context.ts'
import { refreshMatchIndex } from '#core/services/matcher/refresh.ts'
import { markScanned } from './scan-clock.ts'

/** Hooks have no time to prepare anything, so whatever changes the library prepares for them. */
export async function keepAgentsCurrent(ctx: Context): Promise<void> {
  if (!ctx.db.get('SELECT 1 FROM sm_connections')) return
  const { refreshLauncher } = await import('./launcher.ts')
  refreshLauncher(ctx)
  await refreshMatchIndex(ctx)
  markScanned(ctx)
}
