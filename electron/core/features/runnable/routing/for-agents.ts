import type { ParsedInput } from '#shared/commands/index.ts'
import type { Route } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readManifest } from '#core/kernel/manifests/read.ts'
import { hasRunnables } from '#core/kernel/manifests/stored.ts'
import { requireRunningTool } from '#core/kernel/tools/as-typed.ts'
import { Audience } from '#core/features/agents/audience.ts'
import { runnablesFor } from './offers.ts'
import { routeText } from './route.ts'

export function listForAgent(ctx: Context, { tool, cwd }: ParsedInput<'agents.runnables'>) {
  const known = tool && requireRunningTool(ctx, tool).id
  if (!hasRunnables(ctx)) return { tool: known, runnables: [] }
  const audience = new Audience(ctx, known, cwd)
  // A locked version may take other inputs than the library's, or not be runnable at all.
  const runnables = runnablesFor(audience).flatMap((runnable) => {
    const copy = audience.pinned.get(runnable.id)
    const manifest = copy ? readManifest(copy)?.manifest : runnable.manifest
    return manifest ? { ...runnable, manifest } : []
  })
  return { tool: known, runnables }
}

export const routeForAgent = (ctx: Context, { text, ...asker }: ParsedInput<'agents.route'>): Route =>
  routeText(ctx, text, listForAgent(ctx, asker).runnables)
