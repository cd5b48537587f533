import { isAbsolute, join, normalize } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ListedTool } from '#shared/model/targets.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { allTools } from '#core/kernel/tools/catalogue.ts'
import { overlapsLibrary } from '#core/kernel/tools/folders.ts'
import { missingReadRules } from '#core/kernel/tools/read-rules.ts'
import { clearTargetsWhere } from '#core/features/targets/withdraw.ts'
import { requireTool } from '#core/kernel/tools/as-typed.ts'

export function listTools(ctx: Context, { withPermissions }: ParsedInput<'tools.list'>): ListedTool[] {
  return allTools(ctx).map(({ id, name, installed, custom, globalDir, projectDir, defaultMode }) => {
    const { connection, tests, readPermission, model } = findClient(id) ?? {}
    return {
      id,
      name,
      installed,
      custom,
      globalDir,
      projectDir,
      defaultMode,
      connectable: connection !== undefined,
      runsTests: tests !== undefined,
      needsReadPermission: readPermission !== undefined,
      ...(withPermissions && { lacksReadPermission: missingReadRules(ctx, id).length > 0 }),
      modelName: model?.prefix ?? null,
    }
  })
}

export function planAddTool(draft: Draft, input: ParsedInput<'tools.add'>): void {
  const { ctx } = draft
  if (allTools(ctx).some(({ id }) => id.toLowerCase() === input.id.toLowerCase()))
    throw new Refusal('error.toolExists', { tool: input.id })
  if (!input.globalDir && !input.projectDir) throw new Refusal('error.toolNeedsFolder')
  const globalDir = input.globalDir ? expandPath(ctx.paths.home, input.globalDir) : null
  if (globalDir && overlapsLibrary(ctx, realPath(globalDir))) {
    throw new Refusal('error.targetOverlapsLibrary', { path: globalDir, library: ctx.paths.root })
  }
  const projectDir = input.projectDir ? normalize(join(input.projectDir, '.')) : null
  if (projectDir && (isAbsolute(projectDir) || /^(?:~|\.\.?(?:$|[/\\]))/.test(projectDir))) {
    throw new Refusal('error.projectDirNotRelative', { path: input.projectDir ?? '' })
  }
  draft.summary = message('op.addTool', { tool: input.id })
  draft.put('sm_tools', {
    id: input.id,
    name: input.name ?? input.id,
    global_dir: globalDir,
    project_dir: projectDir,
    mode: input.mode,
  })
}

export async function planRemoveTool(draft: Draft, input: { id: string }): Promise<void> {
  const tool = requireTool(allTools(draft.ctx), input.id)
  if (!tool.custom) throw new Refusal('error.toolBuiltIn', { tool: tool.id })
  draft.summary = message('op.removeTool', { tool: tool.id })
  await clearTargetsWhere(draft, (target) => target.tool.id === tool.id)
  draft.delete('sm_tools', tool)
}
