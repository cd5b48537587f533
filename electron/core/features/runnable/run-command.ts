import type { ParsedInput } from '#shared/commands/index.ts'
import type { RunResult } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { pinnedAround } from '#core/kernel/tools/pinned-copies.ts'
import { runnablesWith } from './in-project.ts'
import { runSkill } from './run-skill.ts'

/** The library is read again only for a skill that is not known as runnable: trust is checked on disk anyway. */
export async function runCommand(ctx: Context, request: ParsedInput<'runnables.run'>): Promise<RunResult> {
  const isKnown = runnablesWith(ctx, pinnedAround(ctx, request.cwd)).some(({ id }) => id === request.id)
  const id = isKnown ? request.id : await (await import('./trust/grant.ts')).findRunnable(ctx, request.id)
  return runSkill(ctx, { ...request, id, confirm: ctx.via !== 'mcp' && request.confirm }, ctx.via)
}

export const runForAgent = (
  ctx: Context,
  { confirmed, ...request }: ParsedInput<'agents.run'>,
): Promise<RunResult> =>
  runSkill(ctx, confirmed ? { ...request, confirm: true, requestId: confirmed } : request, ctx.via)
