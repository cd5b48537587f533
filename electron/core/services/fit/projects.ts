import { join } from 'node:path'
import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder, isInside, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { repositoryAround } from '#core/foundation/git/worktrees.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { EventRecorder } from '#core/services/usage/events.ts'
import { transcriptRoots } from '#core/services/usage/ingest.ts'
import { manifestReader } from './manifests.ts'

const MOST_FOLDERS = 200

const WORKED_IN = `
  SELECT session ->> 'cwd' AS cwd, max(session ->> 'until') AS until FROM sm_transcripts
  WHERE instr(path, ?) = 1 AND session != '' AND active_at >= ? GROUP BY cwd HAVING cwd IS NOT NULL AND until IS NOT NULL
  ORDER BY until DESC LIMIT ?`

/** The projects that the user has added or lately worked in, each with the ids of the tools used there. */
export function projectsAtWork(ctx: Context): Map<string, Set<string>> {
  const home = realPath(ctx.paths.home)
  const [recorder, isInOriginalHome, roots] = [
    new EventRecorder(ctx),
    inOriginalHome(ctx),
    transcriptRoots(ctx),
  ]
  const hidden = ctx.db.all<{ path: string }>('SELECT path FROM sm_projects WHERE hidden')
  const projects = new Map(
    knownProjects(ctx)
      .filter(isFolder)
      .map((path) => [path, new Set<string>()]),
  )

  function projectAt(cwd: string): string | undefined {
    if (recorder.isOwnRun(cwd)) return undefined
    const folder = inRepository(ctx, realPath(cwd))
    const top = repositoryAround(folder)
    const hasManifest = () => peekFolder(folder).some(({ name }) => manifestReader(name))
    const project = top && !isInside(home, top) ? top : hasManifest() ? folder : undefined
    if (!project || isInside(home, project) || isInside(project, ctx.paths.root)) return undefined
    return isInOriginalHome(project) || hidden.some(({ path }) => path === project) ? undefined : project
  }

  const since = ctx.now() - USAGE_WINDOW_DAYS * DAY_MS
  for (const { client, folder } of roots) {
    for (const { cwd } of ctx.db.all<{ cwd: string }>(WORKED_IN, join(folder, '/'), since, MOST_FOLDERS)) {
      const project = projectAt(cwd)
      if (project) projects.set(project, (projects.get(project) ?? new Set<string>()).add(client.id))
    }
  }
  return projects
}
