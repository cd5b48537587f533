import { posix } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { libraryDisk } from '#core/foundation/disk/portable.ts'
import { gitIn, runGit } from '#core/foundation/git/run-git.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { CONFIG_FILE, EXECUTOR_FILE, MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { MARKETPLACE_FILES } from './marketplace.ts'
import { isInGitFolder, isWithinLimits, Unpacker, type PackedEntry } from './unpack.ts'

const BATCH_BYTES = 32_000_000
const KINDS: Record<string, PackedEntry['kind']> = { 100755: 'executable', 120000: 'link', 160000: 'folder' }

export type GitEntry = PackedEntry & { id: string }

/** Parses `git ls-tree -l -z`. As in a checkout, a submodule becomes an empty folder. */
const entriesIn = (listing: string): GitEntry[] =>
  [...listing.matchAll(/(\d+) (?:blob|commit) (\w+) +(\d+|-)\t([^\0]+)\0/g)]
    .map(([, mode = '', id = '', size, path = '']) => ({
      id,
      path,
      size: Number(size) || 0,
      kind: KINDS[mode] ?? 'file',
    }))
    .filter(({ path }) => !isInGitFolder(path))

export const entriesAt = async (ctx: Context, gitDir: string, commit: string): Promise<GitEntry[]> =>
  entriesIn(await gitIn(ctx, gitDir, ['ls-tree', '-r', '-l', '-z', '--full-tree', commit]))

/** Reads a batch at a time, so that a large repository is never in memory whole. */
export async function readBlobs(
  ctx: Context,
  gitDir: string,
  blobs: GitEntry[],
  take: (blob: GitEntry, bytes: Buffer) => void,
): Promise<void> {
  for (let start = 0, end = 0; start < blobs.length; start = end) {
    for (let bytes = 0; end < blobs.length && bytes < BATCH_BYTES; end++) bytes += blobs[end]?.size ?? 0
    const batch = blobs.slice(start, end)
    const ids = batch.map(({ id }) => `${id}\n`).join('')
    const output = await runGit(ctx, ['--git-dir', gitDir, 'cat-file', '--batch'], ids)
    let offset = 0
    for (const [index, blob] of batch.entries()) {
      offset = output.indexOf('\n', offset) + 1
      take(blob, output.subarray(offset, offset + blob.size))
      offset += blob.size + 1
      await ctx.job.step('copying', start + index, blobs.length)
    }
  }
}

function isBelow(path: string, folders: Set<string>): boolean {
  const folder = posix.dirname(path)
  return folders.has(folder) || (folder !== posix.dirname(folder) && isBelow(folder, folders))
}

/** A product's repository is mostly code that no skill needs: only the skills and what lies beside them is kept. */
function aroundSkills(blobs: GitEntry[], within: string): GitEntry[] {
  const isMarketplace = blobs.some(({ path }) => MARKETPLACE_FILES.includes(path))
  const foldersWith = (isWanted: (name: string) => boolean): Set<string> =>
    new Set(blobs.filter(({ path }) => isWanted(posix.basename(path))).map(({ path }) => posix.dirname(path)))
  const manifests = foldersWith((name) => name === MANIFEST_FILE)
  // Other programs use this file name too, so outside a marketplace it does not prove a skill.
  const runnable = isMarketplace
    ? manifests
    : manifests.intersection(foldersWith((name) => name === 'prompt.md' || name.startsWith('handler.')))
  const executors = foldersWith((name) => name === EXECUTOR_FILE).intersection(
    foldersWith((name) => name === CONFIG_FILE),
  )
  const skills = foldersWith(isEntryName).union(runnable).union(executors)
  // A skill's link may lead anywhere.
  if (blobs.some(({ kind, path }) => kind === 'link' && isBelow(path, skills))) return blobs
  const folders = new Set([within, ...[...skills].map((folder) => posix.dirname(folder))])
  // A plugin may name any folder, and one file is enough to make a folder exist.
  const oneOfEach = new Map(isMarketplace ? blobs.map(({ path }) => [posix.dirname(path), path]) : [])
  const wanted = new Set([...MARKETPLACE_FILES, ...oneOfEach.values()])
  return blobs.filter(({ kind, path }) => kind === 'link' || wanted.has(path) || isBelow(path, folders))
}

/**
 * Writes a commit's skills exactly as they are stored. A checkout would convert line endings and run the
 * user's filters on a stranger's files. Of a repository over the limits, only the folder `within` is taken.
 * Returns the paths that this disk cannot hold.
 */
export async function extractCommit(
  ctx: Context,
  gitDir: string,
  commit: string,
  to: string,
  { source, within }: { source: string; within: string },
): Promise<string[]> {
  const entries = await entriesAt(ctx, gitDir, commit)
  const all = aroundSkills(
    entries.filter(({ kind }) => kind !== 'folder'),
    within,
  )
  const blobs = within && !isWithinLimits(all) ? all.filter(({ path }) => path.startsWith(`${within}/`)) : all
  const submodules = entries.filter(({ kind }) => kind === 'folder')
  const unpacker = new Unpacker(to, source, [...blobs, ...submodules], libraryDisk(ctx.paths))
  for (const submodule of submodules) unpacker.write(submodule, Buffer.alloc(0))
  await readBlobs(ctx, gitDir, blobs, (blob, bytes) => unpacker.write(blob, bytes))
  unpacker.finish()
  return [...unpacker.leftOut]
}
