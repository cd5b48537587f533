import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { peekFolder, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { askGit } from '#core/foundation/git/run-git.ts'
import { repositoryAround } from '#core/foundation/git/worktrees.ts'

/** Folders whose children are a repository's packages. */
const WORKSPACES = new Set(['apps', 'crates', 'libs', 'modules', 'packages', 'projects', 'services'])
const NOT_PACKAGES = /^(\.|(node_modules|vendor|dist|build|out|target)$)/

const subfoldersOf = (folder: string): string[] =>
  peekFolder(folder).flatMap((entry) =>
    entry.isDirectory() && !NOT_PACKAGES.test(entry.name) ? entry.name : [],
  )

/** The subfolders in which git tracks skills, as of the index with this stamp. */
interface Tracked {
  stamp: string
  folders: string[]
}

const keyOf = (project: string): string => `packages:${project}`

const trackedOf = ({ db }: Context, project: string): Tracked =>
  JSON.parse(readMeta(db, keyOf(project)) ?? '{"stamp":"","folders":[]}') as Tracked

/** Asks git for the packages at any depth, in each project whose index has changed. Call under the lock. */
export function findDeepPackages(ctx: Context, projects: string[]): void {
  for (const project of projects) {
    const repository = repositoryAround(project)
    const index = repository && targetAt(join(repository, '.git', 'index'))
    if (!index || stampOf(index) === trackedOf(ctx, project).stamp) continue
    const files =
      askGit(ctx.env, project, ['--no-literal-pathspecs', 'ls-files', '-z', '--', '*/.*/skills/*'])?.split(
        '\0',
      ) ?? []
    const folders = new Set(files.flatMap((file) => /^(.+?)\/\.[^/]+\/skills\//.exec(file)?.[1] ?? []))
    const packages = [...folders].filter(
      (folder) => !folder.split('/').some((name) => NOT_PACKAGES.test(name)),
    )
    writeMeta(ctx.db, keyOf(project), JSON.stringify({ stamp: stampOf(index), folders: packages }))
  }
}

/** The subfolders of a project that may have skills of their own. Every command asks, so this is no full walk. */
export function packagesOf(ctx: Context, project: string): string[] {
  const near = subfoldersOf(project).flatMap((name) => {
    const folder = join(project, name)
    return WORKSPACES.has(name) ? subfoldersOf(folder).map((each) => join(folder, each)) : folder
  })
  return [...new Set([...near, ...trackedOf(ctx, project).folders.map((folder) => join(project, folder))])]
}
