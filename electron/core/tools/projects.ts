import { basename } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ProjectInfo } from '#shared/model/targets.ts'
import type { Context } from '../context.ts'
import { isFolder, realPath } from '../disk/locate.ts'
import type { Draft } from '../operations/draft.ts'
import { expandPath } from '../paths.ts'
import { Layout } from '../targets/layout.ts'
import { clearTargets } from '../targets/withdraw.ts'
import { knownProjects, resolveProject } from './catalogue.ts'

export function listProjects(ctx: Context): ProjectInfo[] {
  return knownProjects(ctx).map((path) => ({ path, name: basename(path), missing: !isFolder(path) }))
}

export function planAddProject(draft: Draft, input: { path: string }): void {
  const path = resolveProject(draft.ctx, input.path)
  draft.summary = message('op.addProject', { path })
  draft.subjects.add(`project:${path}`)
  draft.put('sm_projects', { path, hidden: 0 })
}

export async function planRemoveProject(draft: Draft, input: { path: string }): Promise<void> {
  const { ctx } = draft
  const path = realPath(expandPath(ctx.paths.home, input.path))
  if (!knownProjects(ctx).includes(path)) throw new Refusal('error.noSuchProject', { path })
  const layout = new Layout(ctx)
  draft.summary = message('op.removeProject', { path })
  draft.subjects.add(`project:${path}`)
  await clearTargets(
    draft,
    layout,
    layout.targets.filter(({ project }) => project === path),
  )
  if (draft.steps.length > 0) draft.consent('consent.unlink')
  // Hidden, not deleted, or the next scan would take it up again.
  draft.put('sm_projects', { path, hidden: 1 })
}
