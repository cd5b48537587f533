import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { isLoopback } from '#core/foundation/network/http.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { PROTOCOLS, runGit } from './run-git.ts'

const SCP_LIKE = /^(?:[^@/\s]+@)?([^:/\s]{2,}):(?!\/\/|:)/

export const looksLikeRemote = (typed: string): boolean =>
  /^[a-z][a-z\d+.-]+:(?:\/\/|:)/i.test(typed) || SCP_LIKE.test(typed)

function hostOf(url: string): string {
  return url.includes('://') ? (URL.parse(url)?.hostname ?? '') : (SCP_LIKE.exec(url)?.[1] ?? '')
}

/** Checks a remote before git sees it. Nothing that git or ssh could take for an option gets through. */
export async function remoteUrlOf(ctx: Context, typed: string): Promise<string> {
  const shown = withoutCredentials(typed)
  if (/^-|^(?:\w+:\/\/)?(?:[^/]*@)?(?:-|%2d)|\p{Cc}/iu.test(typed))
    throw new Refusal('error.looksLikeOption', { text: shown })
  const protocol = /^([a-z][a-z\d+.-]+):(?:\/\/|:)/i.exec(typed)
  if (protocol && (!PROTOCOLS.includes(protocol[1]?.toLowerCase() ?? '') || !protocol[0].endsWith('//'))) {
    throw new Refusal('error.badProtocol', { url: shown })
  }
  const url = looksLikeRemote(typed) ? typed : expandPath(ctx.paths.home, typed)
  if (ctx.env.SKILLS_MANAGER_OFFLINE === '1') {
    // The user's git may be set to fetch it from somewhere else.
    const actual = String(await runGit(ctx, ['ls-remote', '--get-url', '--', url])).trim()
    const isLocal = !looksLikeRemote(actual) || actual.startsWith('file://') || isLoopback(hostOf(actual))
    if (!isLocal) throw new Refusal('error.offlineSource', { url: shown })
  }
  return url
}
