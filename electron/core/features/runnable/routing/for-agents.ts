import type { ParsedInput } from '#shared/commands/index.ts'
import type { Route } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hasRunnables } from '#core/kernel/manifests/stored.ts'
import { requireRunningTool } from '#core/kernel/tools/as-typed.ts'
import { Audience } from '#core/features/agents/audience.ts'
import { runnablesFor } from './offers.ts'
import { routeText } from './route.ts'

export function listForAgent(ctx: Context, { tool, cwd }: ParsedInput<'agents.runnables'>) {
  const known = tool && requireRunningTool(ctx, tool).id
  const mayHaveAny = hasRunnables(ctx) || ctx.db.get('SELECT 1 FROM sm_pins')
  return { tool: known, runnables: mayHaveAny ? runnablesFor(new Audience(ctx, known, cwd)) : [] }
}

export const routeForAgent = (ctx: Context, { text, ...asker }: ParsedInput<'agents.route'>): Route =>
  routeText(ctx, text, listForAgent(ctx, asker).runnables)
