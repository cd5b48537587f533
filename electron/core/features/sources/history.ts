// What a source's git repository remembers of a skill's files.
import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { commitsIn, RAW_LOG, type LoggedCommit } from '#core/foundation/git/raw-log.ts'
import { askGit, gitIn, runGit } from '#core/foundation/git/run-git.ts'

export interface History {
  gitDir: string
  commit: string
  /** The folder on disk that stands for the top of the repository. */
  top: string
  /** Downloads the files that the repository does not have yet. */
  download?: (files: PastFile[]) => Promise<unknown>
}

export interface PastFile {
  id: string
  mode: string
}

export interface PastVersion {
  /** Git's id of the folder. */
  tree: string | undefined
  /** By path in the folder. Only plain files. */
  files: Map<string, PastFile>
}

const TREE_MODE = '040000'
const MAX_VERSIONS = 200

/** For a source that is a folder inside a repository of the user's. */
export function historyAround(ctx: Context, folder: string): History | undefined {
  const answer = askGit(ctx.env, folder, ['rev-parse', '--absolute-git-dir', 'HEAD', '--show-cdup'])
  const [gitDir, commit, up = ''] = answer?.split('\n') ?? []
  return gitDir && commit ? { gitDir, commit, top: join(folder, up) } : undefined
}

/** Oldest first. */
async function commitsTouching(
  ctx: Context,
  { gitDir, commit }: History,
  paths: string[],
  options: string[] = [],
): Promise<LoggedCommit[]> {
  return commitsIn(await gitIn(ctx, gitDir, [...RAW_LOG, '--reverse', ...options, commit, '--', ...paths]))
}

const isPlain = ({ mode }: PastFile): boolean => mode.startsWith('100')

/** By path in the repository, everything that the files at or below `paths` have ever been, oldest first. */
export async function pastFiles(ctx: Context, history: History, paths: string[]) {
  const changes = (await commitsTouching(ctx, history, paths)).flatMap((commit) => commit.changes)
  return Map.groupBy(changes.filter(isPlain), ({ path }) => path)
}

/** The latest states that a folder has had on the branch, oldest first. */
export async function pastVersions(ctx: Context, history: History, folder: string): Promise<PastVersion[]> {
  const commits = await commitsTouching(ctx, history, [folder], ['--first-parent', '-t'])
  const prefix = folder === '.' ? '' : `${folder}/`
  const files = new Map<string, PastFile>()
  return commits.flatMap(({ tree, changes }, index) => {
    for (const change of changes.filter(({ path, mode }) => path.startsWith(prefix) && mode !== TREE_MODE))
      if (isPlain(change)) files.set(change.path.slice(prefix.length), change)
      else files.delete(change.path.slice(prefix.length))
    if (index < commits.length - MAX_VERSIONS) return []
    return { tree: prefix ? changes.find(({ path }) => path === folder)?.id : tree, files: new Map(files) }
  })
}

/** By id. */
export async function bytesOf(ctx: Context, { gitDir, download }: History, files: PastFile[]) {
  await download?.(files)
  const ids = [...new Set(files.map(({ id }) => id))]
  const output = await runGit(ctx, ['--git-dir', gitDir, 'cat-file', '--batch'], ids.join('\n'))
  const blobs = new Map<string, Buffer>()
  let offset = 0
  for (const id of ids) {
    const start = output.indexOf('\n', offset) + 1
    const size = Number(String(output.subarray(offset, start)).split(' ')[2])
    if (size >= 0) blobs.set(id, output.subarray(start, start + size))
    offset = size >= 0 ? start + size + 1 : start
  }
  return blobs
}
