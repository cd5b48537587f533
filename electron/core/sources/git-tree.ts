import type { Context } from '../context.ts'
import { runGit } from './git.ts'
import { isInGitFolder, isWithinLimits, Unpacker, type PackedEntry } from './unpack.ts'

const BATCH_BYTES = 32_000_000
const KINDS: Record<string, PackedEntry['kind']> = { '100755': 'executable', '120000': 'link' }

type Blob = PackedEntry & { id: string }

async function blobsOf(ctx: Context, gitDir: string, commit: string): Promise<Blob[]> {
  const listing = String(
    await runGit(ctx, ['--git-dir', gitDir, 'ls-tree', '-r', '-l', '-z', '--full-tree', commit]),
  )
  return [...listing.matchAll(/(\d+) blob (\w+) +(\d+)\t([^\0]+)\0/g)]
    .map(([, mode = '', id = '', size, path = '']) => ({
      id,
      path,
      size: Number(size),
      kind: KINDS[mode] ?? 'file',
    }))
    .filter(({ path }) => !isInGitFolder(path))
}

/**
 * Writes a commit's files exactly as they are stored. A checkout would convert line endings and run the
 * user's filters on a stranger's files. Of a repository over the limits, only the folder `within` is taken.
 */
export async function extractCommit(
  ctx: Context,
  gitDir: string,
  commit: string,
  to: string,
  { source = commit, within = '' } = {},
): Promise<void> {
  const all = await blobsOf(ctx, gitDir, commit)
  const blobs = within && !isWithinLimits(all) ? all.filter(({ path }) => path.startsWith(`${within}/`)) : all
  const unpacker = new Unpacker(to, source, blobs)

  for (let start = 0, end = 0; start < blobs.length; start = end) {
    for (let bytes = 0; end < blobs.length && bytes < BATCH_BYTES; end++) bytes += blobs[end]?.size ?? 0
    const batch = blobs.slice(start, end)
    const output = await runGit(ctx, ['--git-dir', gitDir, 'cat-file', '--batch'], {
      input: batch.map(({ id }) => `${id}\n`).join(''),
    })
    let offset = 0
    for (const [index, blob] of batch.entries()) {
      offset = output.indexOf('\n', offset) + 1
      unpacker.write(blob, output.subarray(offset, offset + blob.size))
      offset += blob.size + 1
      await ctx.job.step('copying', start + index, blobs.length)
    }
  }
  unpacker.finish()
}
