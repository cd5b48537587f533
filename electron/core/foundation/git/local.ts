import { join, resolve } from 'node:path'
import { isFolder } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { askGit } from './run-git.ts'
import { repositoryAround } from './worktrees.ts'

/** Tells whether git tracks a child of `folder`. Where git cannot say, everything counts as tracked. */
export function trackedIn(env: Environment, folder: string): (name: string) => boolean {
  if (!repositoryAround(folder)) return () => false
  const listing = askGit(env, folder, ['ls-files', '-z'])
  if (listing === undefined) return () => true
  const names = new Set(listing.split('\0').map((path) => path.split('/')[0]?.normalize()))
  return (name) => names.has(name.normalize())
}

export function excludeFileOf(env: Environment, repository: string): string | undefined {
  if (isFolder(join(repository, '.git'))) return join(repository, '.git', 'info', 'exclude')
  // A worktree or submodule keeps it elsewhere.
  const path = askGit(env, repository, ['rev-parse', '--git-path', 'info/exclude'])?.trim()
  return path && resolve(repository, path)
}

/** Where git looks for hooks, which `core.hooksPath` may move, and the repository's own git folder. */
export function hooksFolderOf(
  env: Environment,
  repository: string,
): { path: string; gitFolder: string } | undefined {
  const [path, gitFolder] =
    askGit(env, repository, ['rev-parse', '--git-path', 'hooks', '--git-common-dir'])?.split('\n') ?? []
  return path && gitFolder
    ? { path: resolve(repository, path), gitFolder: resolve(repository, gitFolder) }
    : undefined
}
