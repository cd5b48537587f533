import { join } from 'node:path'
import { peekFolder } from '#core/foundation/disk/locate.ts'

/** Folders whose children are a repository's packages. */
const WORKSPACES = new Set(['apps', 'crates', 'libs', 'modules', 'packages', 'projects', 'services'])
const NOT_PACKAGES = /^(\.|(node_modules|vendor|dist|build|out|target)$)/

const subfoldersOf = (folder: string): string[] =>
  peekFolder(folder).flatMap((entry) =>
    entry.isDirectory() && !NOT_PACKAGES.test(entry.name) ? entry.name : [],
  )

/** The subfolders of a project that may have skills of their own. Every command asks, so this is no full walk. */
export const packagesOf = (project: string): string[] =>
  subfoldersOf(project).flatMap((name) => {
    const folder = join(project, name)
    return WORKSPACES.has(name) ? subfoldersOf(folder).map((each) => join(folder, each)) : folder
  })
