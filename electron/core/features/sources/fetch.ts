import { basename, dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message, type Message, type MessageCode } from '#shared/messages.ts'
import type { Origin } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt, isFolder, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { looksLikeRemote } from '#core/foundation/git/remote.ts'
import { allTools } from '#core/kernel/tools/catalogue.ts'
import { addressOf, mayBeSite, type Address } from './address.ts'
import type { CommitFiles } from './commit-files.ts'
import { requirePlugin } from './marketplace.ts'
import { notFollowed, readPasted, type Pasted } from './pasted.ts'
import { fetchRepository } from './repository.ts'

/** A source's files, ready to be read. */
export interface Fetched extends Omit<Origin, 'path'> {
  /** A real folder: the user's own, or one that lasts for a few minutes. */
  root: string
  /** The folders in it to look for skills in; an empty name is the root. */
  within: string[]
  /** The skills that the source's own text picks, as `owner/repo@skill` does. */
  named?: string[] | undefined
  /** The source's paths that could not be unpacked on this disk. */
  leftOut?: string[] | undefined
  /** By path, the skills that the source lists but did not deliver. */
  failed?: Map<string, Message> | undefined
  /** The skills that it lists, and that were not wanted. */
  others?: { path: string; name: string; description: string }[] | undefined
  notices?: Message[] | undefined
  tools?: Pasted['tools'] | undefined
  onlyLists?: Pasted['onlyLists'] | undefined
  /** For a source that is not on this disk: changes whenever what was fetched does. */
  stamp?: string | undefined
  /** If it is given, `root` has only the outline of the skills until more is asked of this. */
  commit?: CommitFiles | undefined
}

/** `only` are the skills that are wanted, which spares a site the others. */
export async function fetchAddress(
  ctx: Context,
  { kind, url, ref, within }: Address,
  reuse: boolean,
  only?: string[],
): Promise<Fetched> {
  const found = { kind, url, ref, revision: null, root: url, within: [within] }
  if (kind === 'folder') return { ...found, root: realPath(url) }
  if (kind === 'archive') {
    const { extractArchive } = await import('./archive.ts')
    const unpack = async (folder: string) => {
      const root = join(folder, basename(url))
      return { root, leftOut: await extractArchive(ctx, url, root) }
    }
    return { ...found, ...(await ctx.downloads.get(url, reuse, unpack)) }
  }
  ctx.job.report('fetching', 0, 1)
  if (kind === 'site' || kind === 'npm')
    return ctx.downloads.get(JSON.stringify([url, ref, kind === 'site' && only]), reuse, async (folder) =>
      kind === 'site'
        ? (await import('./site.ts')).fetchSite(ctx, url, only, folder)
        : (await import('./npm.ts')).fetchPackage(ctx, url, ref, folder),
    )
  const repository = await fetchRepository(ctx, url, [ref], { reuse })
  return { ...found, ...(await repository.filesAt(ctx, ref, within)) }
}

export interface SourceRequest {
  source: string
  ref?: string | null | undefined
  plugin?: string | undefined
  skills?: string[] | undefined
  dryRun?: boolean | undefined
  expectedPlan?: string | undefined
}

/** A preview, or the confirming of one, may use what was fetched for the step before. */
export const mayReuse = ({ dryRun, expectedPlan }: Pick<SourceRequest, 'dryRun' | 'expectedPlan'>): boolean =>
  dryRun === true || expectedPlan !== undefined

const NOT_FETCHED = new Set<MessageCode>(['error.fetchFailed', 'error.offlineSource'])

const isLocal = (url: string): boolean => url.startsWith('file:') || !looksLikeRemote(url)

const MAY_BE_GIT = new Set<MessageCode>([
  'error.noSiteIndex',
  'error.fileNotServed',
  'error.webUnreachable',
  'error.webOffline',
])

/** Nothing in `https://example.com/skills` says whether it is a site or a repository. */
async function fetchEither(
  ctx: Context,
  address: Address,
  reuse: boolean,
  only?: string[],
): Promise<Fetched> {
  if (!mayBeSite(address)) return fetchAddress(ctx, address, reuse, only)
  return fetchAddress(ctx, { ...address, kind: 'site' }, reuse, only).catch((asSite: unknown) => {
    if (!(asSite instanceof Refusal) || !MAY_BE_GIT.has(asSite.said.code)) throw asSite
    return fetchAddress(ctx, address, reuse).catch((error: unknown) => {
      const isNeither =
        asSite.said.code === 'error.noSiteIndex' &&
        error instanceof Refusal &&
        error.said.code === 'error.fetchFailed'
      throw isNeither ? new Refusal('error.noSiteOrRepository', error.said.params) : error
    })
  })
}

/** Call it outside the lock: it may take as long as the network does. Nothing in the source is run. */
export async function fetchSource(
  ctx: Context,
  request: SourceRequest,
  reuse = mayReuse(request),
): Promise<Fetched> {
  const path = expandPath(ctx.paths.home, request.source)
  const isPath = entryAt(path) !== undefined
  const isTool = (id: string): boolean => allTools(ctx).some((tool) => tool.id === id && tool.globalDir)
  const pasted: Pasted = isPath ? { source: request.source } : readPasted(request.source, isTool)
  const { source, skills: named, tools, onlyLists, notices = [] } = pasted
  const fetched = await addressOf(ctx, source, request.ref)
    .then(({ ownRef, ...address }) => {
      if (ownRef && address.ref && ownRef !== address.ref)
        notices.push(message('notice.partOverridden', { part: ownRef, chosen: address.ref }))
      if (request.plugin && address.within) throw notFollowed(address.within, source)
      return fetchEither(ctx, address, reuse, request.skills ?? named)
    })
    .catch((error: unknown) => {
      // `skills/delpoy`, typed beside a folder `skills`, also reads as `owner/repo`.
      const mayBeMistyped = !isPath && !looksLikeRemote(source) && isFolder(dirname(path))
      throw mayBeMistyped && error instanceof Refusal && NOT_FETCHED.has(error.said.code)
        ? new Refusal('error.noSuchPathOrRepository', { path, cause: error.said })
        : error
    })
  const asPasted = (found: Fetched): Fetched => ({
    ...found,
    named,
    tools,
    onlyLists,
    notices: [...notices, ...(found.notices ?? [])],
  })
  if (!request.plugin) return asPasted(fetched)

  const { repository, folders } = requirePlugin(fetched.root, request.plugin)
  if (!repository) return asPasted({ ...fetched, within: folders() })
  const address = await addressOf(ctx, repository.url, repository.ref)
  // A remote marketplace must not make us read the user's own disk.
  if (isLocal(address.url) && !isLocal(fetched.url))
    throw new Refusal('error.pluginNotInGit', { plugin: request.plugin })
  return asPasted({ ...(await fetchAddress(ctx, address, reuse)), within: folders() })
}
