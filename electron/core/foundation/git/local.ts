import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { isFolder, selfAndParents } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { outputOf } from '#core/foundation/processes/start.ts'

export function repositoryAround(path: string): string | undefined {
  return selfAndParents(path).find((folder) => existsSync(join(folder, '.git')))
}

/** The one door to git. `undefined` if git is absent or refuses. */
function git(env: Environment, cwd: string, args: string[]): string | undefined {
  // Inside a git hook these variables would point git at another repository.
  const { GIT_DIR: _dir, GIT_INDEX_FILE: _index, GIT_WORK_TREE: _tree, ...rest } = env
  // A repository's own config could name a program as its file monitor.
  return outputOf('git', ['-c', 'core.fsmonitor=false', '--literal-pathspecs', ...args], { cwd, env: rest })
}

/** Tells whether git tracks a child of `folder`. Where git cannot say, everything counts as tracked. */
export function trackedIn(env: Environment, folder: string): (name: string) => boolean {
  if (!repositoryAround(folder)) return () => false
  const listing = git(env, folder, ['ls-files', '-z'])
  if (listing === undefined) return () => true
  const names = new Set(listing.split('\0').map((path) => path.split('/')[0]?.normalize()))
  return (name) => names.has(name.normalize())
}

export function excludeFileOf(env: Environment, repository: string): string | undefined {
  if (isFolder(join(repository, '.git'))) return join(repository, '.git', 'info', 'exclude')
  // A worktree or submodule keeps it elsewhere.
  const path = git(env, repository, ['rev-parse', '--git-path', 'info/exclude'])?.trim()
  return path && resolve(repository, path)
}

/** Where git looks for hooks, which `core.hooksPath` may move, and the repository's own git folder. */
export function hooksFolderOf(
  env: Environment,
  repository: string,
): { path: string; gitFolder: string } | undefined {
  const [path, gitFolder] =
    git(env, repository, ['rev-parse', '--git-path', 'hooks', '--git-common-dir'])?.split('\n') ?? []
  return path && gitFolder
    ? { path: resolve(repository, path), gitFolder: resolve(repository, gitFolder) }
    : undefined
}
