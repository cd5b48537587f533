import { basename, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ProjectInfo } from '#shared/model/targets.ts'
import type { Context } from '../context.ts'
import { isFolder, isInside, realPath, selfAndParents } from '../disk/locate.ts'
import { repositoryAround } from '../disk/git.ts'
import { inOriginalHome } from '../library/original-home.ts'
import type { Draft } from '../operations/draft.ts'
import { expandPath } from '../paths.ts'
import { Layout } from '../targets/layout.ts'
import { clearTargets } from '../targets/withdraw.ts'
import { projectsWithUse } from '../usage/summary.ts'
import { knownProjects, resolveProject } from './catalogue.ts'

export function listProjects(ctx: Context): ProjectInfo[] {
  return knownProjects(ctx).map((path) => ({ path, name: basename(path), missing: !isFolder(path) }))
}

/** Only the projects' own folders: a transcript shows a use by Claude Code or Codex. */
const PROJECT_SKILL_DIRS = ['.claude/skills', '.agents/skills', '.codex/skills']

/** Takes up the projects that have skills of their own and where agents have used skills. Returns how many. */
export function noticeProjects(ctx: Context): number {
  const home = realPath(ctx.paths.home)
  // A copied home's transcripts name the original's projects.
  const isOriginals = inOriginalHome(ctx)
  const known = new Set(ctx.db.all<{ path: string }>('SELECT path FROM sm_projects').map(({ path }) => path))
  const noticed = projectsWithUse(ctx)
    .filter((cwd) => !known.has(cwd) && isFolder(cwd))
    .flatMap((cwd) => {
      // Agents look for skills from the working folder up to the root of its repository.
      const top = repositoryAround(realPath(cwd)) ?? realPath(cwd)
      return selfAndParents(realPath(cwd))
        .filter((folder) => isInside(folder, top))
        .toArray()
    })
    .filter((folder) => !isOriginals(folder) && !isInside(home, folder) && !isInside(folder, ctx.paths.root))
    .filter((folder) => !known.has(folder) && PROJECT_SKILL_DIRS.some((dir) => isFolder(join(folder, dir))))
  for (const path of noticed)
    ctx.db.run('INSERT OR IGNORE INTO sm_projects (path, hidden) VALUES (?, 0)', path)
  return noticed.length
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
