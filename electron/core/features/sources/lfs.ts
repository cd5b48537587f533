import { join } from 'node:path'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { isAbout, REMOTE, type Clone } from './clone.ts'

/** A file that stands for Git LFS content. */
export interface Pointer {
  /** The pointer's own id in git. */
  id: string
  oid: string
  size: number
}

/** Where the content is, once it has been downloaded. */
export function contentOf({ gitDir }: Clone, { oid, size }: Pointer): string | undefined {
  const file = join(gitDir, 'lfs', 'objects', oid.slice(0, 2), oid.slice(2, 4), oid)
  return entryAt(file)?.size === size ? file : undefined
}

/**
 * Downloads the contents with the user's git-lfs, from the `server` that the repository names, if it does. Returns
 * the reason if any could not be had.
 */
export async function downloadContents(
  ctx: Context,
  clone: Clone,
  pointers: Pointer[],
  server: string | undefined,
): Promise<Message | undefined> {
  // git-lfs reads every file of the commit that it is given, so it gets one with nothing but these pointers.
  const files = pointers.map(({ id, oid }) => `M 100644 ${id} ${oid}\n`).join('')
  const commit = `commit refs/pointers\ncommitter a <a> 0 +0000\ndata 0\n${files}\n`
  const settings = ['lfs.storage=lfs', 'lfs.fetchrecentalways=false', 'lfs.transfer.maxretries=2']
  try {
    if (server && !/^(?:https?|ssh):\/\//i.test(server))
      throw new Refusal('error.badProtocol', { url: withoutCredentials(server) })
    if (server) settings.push(`remote.${REMOTE}.lfsurl=${await remoteUrlOf(ctx, server)}`)
    await clone.git(ctx, ['fast-import', '--quiet', '--force'], commit)
    const fetch = ['lfs', 'fetch', '--include=', '--exclude=', REMOTE, 'refs/pointers']
    await clone.git(ctx, [...settings.flatMap((setting) => ['-c', setting]), ...fetch])
    return undefined
  } catch (error) {
    ctx.job.throwIfCancelled()
    return isAbout(error, /'lfs' is not a git command/) ? message('error.noGitLfs') : toFailure(error).said
  } finally {
    // The server does not know that commit, so it must not take part in the next fetch.
    await clone.git(ctx, ['update-ref', '-d', 'refs/pointers'])
    if (pointers.some((pointer) => contentOf(clone, pointer))) clone.noteNews()
  }
}
