// Reads git's own files, because a hook cannot wait for git to start.
import { dirname, join, resolve } from 'node:path'
import { isFolder, isReadable, peekFolder, realPath, selfAndParents } from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { existsSync } from 'node:fs'

function pathIn(file: string): string | undefined {
  const written = (isReadable(file) ? bytesIfAny(file)?.toString() : undefined)
    ?.replace(/^gitdir: /, '')
    .trim()
  return written ? realPath(resolve(dirname(file), written)) : undefined
}

function gitFolderOf(top: string): string | undefined {
  const path = join(top, '.git')
  return isFolder(path) ? realPath(path) : pathIn(path)
}

/** For the top folder of a worktree, the folder of its repository. A bare repository has none. */
export function mainFolderOf(top: string): string | undefined {
  const own = gitFolderOf(top)
  const shared = own && pathIn(join(own, 'commondir'))
  return shared && gitFolderOf(dirname(shared)) === shared ? dirname(shared) : undefined
}

/** The worktrees that a repository lists, including deleted ones that git has not pruned yet. */
export function worktreesOf(main: string): string[] {
  const shared = gitFolderOf(main)
  if (!shared) return []
  return peekFolder(join(shared, 'worktrees')).flatMap(({ name }) => {
    const gitFile = pathIn(join(shared, 'worktrees', name, 'gitdir'))
    return gitFile ? dirname(gitFile) : []
  })
}

export function repositoryAround(path: string): string | undefined {
  return selfAndParents(path).find((folder) => existsSync(join(folder, '.git')))
}
