import type { Context } from '#core/foundation/context/context.ts'
import {
  refreshMatchIndex,
  refreshMatchIndexOf,
  refreshMatchIndexSoon,
} from '#core/services/matcher/refresh.ts'
import { markScanned } from './scan-clock.ts'

/**
 * Hooks must answer at once, so each change to the library updates their launcher and the matcher's index.
 * `only` are the uids of all the skills that can have changed, if the folders have not been scanned.
 */
export async function keepAgentsCurrent(
  ctx: Context,
  { wait = false, only }: { wait?: boolean; only?: string[] | undefined } = {},
): Promise<void> {
  const isConnected = ctx.db.get('SELECT 1 FROM sm_connections')
  // This skill tells agents to start the launcher if our command is not on their PATH.
  if (!isConnected && !ctx.db.get("SELECT 1 FROM sm_skills WHERE id = 'skill-librarian'")) return
  const { refreshLauncher } = await import('./launcher.ts')
  await refreshLauncher(ctx)
  if (!isConnected) return
  if (only) return refreshMatchIndexOf(ctx, only)
  await (wait ? refreshMatchIndex : refreshMatchIndexSoon)(ctx)
  markScanned(ctx)
}
