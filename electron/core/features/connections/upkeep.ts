import type { Context } from '#core/foundation/context/context.ts'
import { refreshMatchIndex, refreshMatchIndexSoon } from '#core/services/matcher/refresh.ts'
import { markScanned } from './scan-clock.ts'

/** Hooks must answer at once, so each change to the library updates their launcher and the matcher's index. */
export async function keepAgentsCurrent(ctx: Context, { wait = false } = {}): Promise<void> {
  const isConnected = ctx.db.get('SELECT 1 FROM sm_connections')
  // This skill tells agents to start the launcher if our command is not on their PATH.
  if (!isConnected && !ctx.db.get("SELECT 1 FROM sm_skills WHERE id = 'skill-librarian'")) return
  const { refreshLauncher } = await import('./launcher.ts')
  await refreshLauncher(ctx)
  if (!isConnected) return
  await (wait ? refreshMatchIndex : refreshMatchIndexSoon)(ctx)
  markScanned(ctx)
}
