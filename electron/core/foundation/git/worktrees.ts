// Reads git's own files, because a hook cannot wait for git to start.
import { dirname, join, resolve } from 'node:path'
import {
  entryAt,
  isFolder,
  isReadable,
  peekFolder,
  realPath,
  selfAndParents,
} from '#core/foundation/disk/locate.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { existsSync } from 'node:fs'

const textIn = (file: string): string => (isReadable(file) && bytesIfAny(file)?.toString().trim()) || ''

function pathIn(file: string): string | undefined {
  const written = textIn(file).replace(/^gitdir: /, '')
  return written ? realPath(resolve(dirname(file), written)) : undefined
}

function gitFolderOf(top: string): string | undefined {
  const path = join(top, '.git')
  return isFolder(path) ? realPath(path) : pathIn(path)
}

function sharedFolderOf(top: string): string | undefined {
  const own = gitFolderOf(top)
  return own && pathIn(join(own, 'commondir'))
}

function listedIn(shared: string): { name: string; path: string }[] {
  return peekFolder(join(shared, 'worktrees')).flatMap(({ name }) => {
    const gitFile = pathIn(join(shared, 'worktrees', name, 'gitdir'))
    return gitFile ? { name, path: dirname(gitFile) } : []
  })
}

/** A bare repository has no files of its own. The worktree named after its main branch stands for it, or else the oldest. */
export function leadingWorktree(shared: string): string | undefined {
  if (!/^\s*bare\s*=\s*true/im.test(textIn(join(shared, 'config')))) return undefined
  const worktrees = listedIn(shared).filter(({ path }) => sharedFolderOf(path) === shared)
  const branch = textIn(join(shared, 'HEAD')).replace('ref: refs/heads/', '')
  const madeAt = ({ name }: { name: string }): number =>
    entryAt(join(shared, 'worktrees', name, 'commondir'))?.mtimeMs ?? Infinity
  return (worktrees.find(({ name }) => name === branch) ?? worktrees.sort((a, b) => madeAt(a) - madeAt(b))[0])
    ?.path
}

/** For the top folder of a worktree, the folder of its repository. */
export function mainFolderOf(top: string): string | undefined {
  const shared = sharedFolderOf(top)
  const main = shared && (gitFolderOf(dirname(shared)) === shared ? dirname(shared) : leadingWorktree(shared))
  return main === top ? undefined : main
}

/** Also true for one whose repository has moved or forgotten it, and false for a submodule. */
export const isWorktree = (top: string): boolean =>
  !isFolder(join(top, '.git')) && /[/\\]worktrees[/\\][^/\\]+$/.test(textIn(join(top, '.git')))

/** The bare repository that this worktree stands for, if it does. */
export function bareRepositoryLedBy(top: string): string | undefined {
  const bare = sharedFolderOf(top)
  return bare && !mainFolderOf(top) && leadingWorktree(bare) === top ? bare : undefined
}

/** The worktrees that a repository lists, including deleted ones that git has not pruned yet. */
export function worktreesOf(main: string): string[] {
  const shared = bareRepositoryLedBy(main) ?? gitFolderOf(main)
  return shared ? listedIn(shared).flatMap(({ path }) => (path === main ? [] : path)) : []
}

export function repositoryAround(path: string): string | undefined {
  return selfAndParents(path).find((folder) => existsSync(join(folder, '.git')))
}
