import type { Context } from '#core/foundation/context/context.ts'
import { gitIn, runGit } from '#core/foundation/git/run-git.ts'
import { isInGitFolder, type PackedEntry } from './unpack.ts'

const BATCH_BYTES = 32_000_000
const KINDS: Record<string, PackedEntry['kind']> = { 100755: 'executable', 120000: 'link', 160000: 'folder' }

export type GitEntry = PackedEntry & { id: string }

/** Parses `git ls-tree -z`. A submodule counts as a folder. */
const entriesIn = (listing: string): GitEntry[] =>
  [...listing.matchAll(/(\d+) (?:blob|commit) (\w+) *(\d+|-)?\t([^\0]+)\0/g)]
    .map(([, mode = '', id = '', size, path = '']) => ({
      id,
      path,
      size: Number(size) || 0,
      kind: KINDS[mode] ?? 'file',
    }))
    .filter(({ path }) => !isInGitFolder(path))

export const entriesAt = async (ctx: Context, gitDir: string, commit: string): Promise<GitEntry[]> =>
  entriesIn(await gitIn(ctx, gitDir, ['ls-tree', '-r', '-l', '-z', '--full-tree', commit]))

/** Every size is 0: to know them, git would download each file that is not here. */
export const unsizedEntriesAt = async (ctx: Context, gitDir: string, commit: string): Promise<GitEntry[]> =>
  entriesIn(await gitIn(ctx, gitDir, ['ls-tree', '-r', '-z', '--full-tree', commit]))

/** Reads a batch at a time, so that a large repository is never in memory whole. */
export async function readBlobs<Blob extends { id: string; size: number }>(
  ctx: Context,
  gitDir: string,
  blobs: Blob[],
  take: (blob: Blob, bytes: Buffer) => void,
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
