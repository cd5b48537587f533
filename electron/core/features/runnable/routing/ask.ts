import type { CommandResult, ParsedInput } from '#shared/commands/index.ts'
import type { Route } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { pinnedAround } from '#core/kernel/tools/pinned-copies.ts'
import { runnablesWith } from '../in-project.ts'
import { runSkill } from '../run-skill.ts'
import { routeText } from './route.ts'

/** For a person. With `cwd`, a project's skill counts only inside that project. */
export function routeRequest(ctx: Context, { text, cwd }: ParsedInput<'runnables.route'>): Route {
  const folder = cwd && realPath(expandPath(ctx.paths.home, cwd))
  const here = runnablesWith(ctx, pinnedAround(ctx, folder)).filter(
    ({ project }) => !folder || !project || isInside(folder, project),
  )
  return routeText(ctx, text, here)
}

export async function ask(
  ctx: Context,
  { confirm, ...request }: ParsedInput<'runnables.ask'>,
): Promise<CommandResult<'runnables.ask'>> {
  const route = routeRequest(ctx, request)
  const [first] = route.candidates
  if (route.decision !== 'run' || !first) return { ...route, result: null }
  const call = { id: first.id, input: first.input, cwd: request.cwd, confirm: confirm && ctx.via !== 'mcp' }
  return { ...route, result: await runSkill(ctx, call, ctx.via) }
}
