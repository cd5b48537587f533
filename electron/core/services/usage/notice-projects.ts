import { join } from 'node:path'
import { CLIENTS } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isFolder, isInside, realPath, selfAndParents } from '#core/foundation/disk/locate.ts'
import { repositoryAround } from '#core/foundation/git/local.ts'
import { storeNoticedProject } from '#core/kernel/records/project-rows.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { projectsWithUse } from './summary.ts'

/** Only the folders of the clients that tell us of each use. */
const PROJECT_FOLDERS = CLIENTS.flatMap(({ hooks }) => hooks?.uses?.folders ?? [])

/** Registers the projects that have skills of their own and where agents have used skills. Returns how many. */
export function noticeProjects(ctx: Context): number {
  const home = realPath(ctx.paths.home)
  // A copied home's transcripts name the original's projects.
  const isInOriginalHome = inOriginalHome(ctx)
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
    .filter(
      (folder) => !isInOriginalHome(folder) && !isInside(home, folder) && !isInside(folder, ctx.paths.root),
    )
    .filter(
      (folder) => !known.has(folder) && PROJECT_FOLDERS.some((dir) => isFolder(join(folder, dir, 'skills'))),
    )
  for (const path of noticed) storeNoticedProject(ctx.db, path)
  return noticed.length
}
