import { basename, dirname, join, posix } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Refusal } from '#shared/errors.ts'
import type { Origin } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt, isFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { looksLikeRemote, remoteUrlOf } from '#core/foundation/git/remote.ts'
import { runGit } from '#core/foundation/git/run-git.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { CONFIG_FILE, MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { decoded, notFollowed } from './pasted.ts'

/** A source as a person named it, taken apart. */
export interface Address extends Pick<Origin, 'kind' | 'url' | 'ref'> {
  /** The folder to look in, or an empty one for the whole source. */
  within: string
  /** The ref that the text itself names, which one that is given beside it replaces. */
  ownRef?: string | undefined
}

const SHORTHAND =
  /^(?:github:|(?:www\.)?github\.com\/)?([a-z\d][a-z\d-]*\/(?!\.\.?(?:\/|$))[\w.-]+?)(?:\.git)?(\/.*)?$/i
/** A page of a repository on GitHub, GitLab, Gitea or Bitbucket. What follows is a ref, then a path. */
const TREE_PAGE =
  /^(\w+:\/\/[^/]*\/[^/]+\/.+?)\/(?:-\/)?(?:tree|blob|src\/(?:branch|tag|commit)|(?<=bitbucket\.org\/.*)src)\/(.+)$/

/** GitLab marks the end of a project's path, in which a group may be called `tree`. */
const GITLAB_PAGE = /^(\w+:\/\/.+?)\/-\/(?:tree|blob)\/(.+)$/
export const INDEX_FOLDER = /\/\.well-known\/(?:agent-)?skills$/

export const isPackage = (url: string): boolean => url.startsWith('npm:')

export const isCommitId = (ref: string): boolean => /^[\da-f]{7,64}$/i.test(ref)

export function checkedRef(ref: string | null | undefined): string | null {
  if (!ref) return null
  if (ref.startsWith('-')) throw new Refusal('error.looksLikeOption', { text: ref })
  if (/[\p{Cc}\s~^:?*[\\]|\.\.|@\{|^[+/]|\/$/u.test(ref)) throw new Refusal('error.badRef', { ref })
  return ref
}

export function checkedFolder(path: string): string {
  if (path.includes('\0')) throw new Refusal('error.folderOutsideSource', { path })
  const folder = posix.normalize(`./${path.replaceAll('\\', '/')}`).replace(/(?:^|\/)skill\.md$|\/$/i, '')
  if (/^\.\.(?:\/|$)/.test(folder)) throw new Refusal('error.folderOutsideSource', { path })
  return folder === '.' ? '' : folder
}

/** A branch's name may have slashes, so only the remote can say where it ends and the path begins. */
async function splitRefAndPath(
  ctx: Context,
  url: string,
  rest: string,
): Promise<{ ref: string; within: string }> {
  const parts = rest.split('/').filter(Boolean)
  checkedRef(parts[0])
  const listing =
    parts.length > 1 ? String(await runGit(ctx, ['ls-remote', '--heads', '--tags', '--', url])) : ''
  const refs = new Set(listing.match(/(?<=\trefs\/(?:heads|tags)\/).+/g))
  const length = parts.findLastIndex((_, index) => refs.has(parts.slice(0, index + 1).join('/'))) + 1 || 1
  return { ref: parts.slice(0, length).join('/'), within: parts.slice(length).join('/') }
}

function localAddress(path: string): Address {
  const standsForFolder = isEntryName(basename(path)) || [MANIFEST_FILE, CONFIG_FILE].includes(basename(path))
  // Kept as it was given: a stable link, such as a package manager's, outlives the folder that it leads to today.
  const url = standsForFolder && !isFolder(path) ? dirname(path) : path
  if (!targetAt(url)) throw new Refusal('error.noSuchPath', { path })
  if (isFolder(url)) return { kind: 'folder', url, ref: null, within: '' }
  if (!/\.(?:zip|skill)$/i.test(path) || !targetAt(url)?.isFile())
    throw new Refusal('error.notASource', { path })
  return { kind: 'archive', url, ref: null, within: '' }
}

function pathOfFileUrl(url: string): string {
  try {
    return fileURLToPath(url)
  } catch {
    throw new Refusal('error.noSuchPath', { path: withoutCredentials(url) })
  }
}

const isBareRepository = (path: string): boolean =>
  isFolder(join(path, 'objects')) && entryAt(join(path, 'HEAD')) !== undefined

/** `npm:NAME`, `npm:NAME@VERSION` or `npm:NAME#VERSION`. */
function packageAddress(source: string, pinned: string | null | undefined): Address {
  const [, name = '', version] = /^npm:(@?[^@#]*)(?:[@#](.*))?$/s.exec(source) ?? []
  const ref = pinned || version
  return {
    kind: 'npm',
    url: `npm:${name}`,
    ref: ref && ref !== 'latest' ? ref : null,
    within: '',
    ownRef: version,
  }
}

function siteAddress(location: string, ref: string | null | undefined): Address {
  const url = location.replace(/\/(?:index\.json)?$/, '')
  const extra = ref || (url !== withoutCredentials(url) && 'user:password@')
  if (extra) throw notFollowed(extra, location)
  if (!INDEX_FOLDER.test(url)) throw notFollowed(url.slice(url.indexOf('/.well-known/')), location)
  return { kind: 'site', url, ref: null, within: '' }
}

/** An address that names no ref, folder or well-known git host may be a site that publishes skills. */
export const mayBeSite = ({ kind, url, ref, within }: Address): boolean =>
  kind === 'git' &&
  !ref &&
  !within &&
  url === withoutCredentials(url) &&
  /^https?:\/\/(?!(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|gitee\.com)\/)/i.test(url) &&
  !/\.git$|\/_git\//.test(url)

/** A path that exists comes first. Otherwise it is `owner/repo[/path]` or a URL, and may end in `#ref[:path]`. */
export async function addressOf(ctx: Context, source: string, pinned?: string | null): Promise<Address> {
  if (/\0|%00/.test(source)) throw new Refusal('error.notASource', { path: withoutCredentials(source) })
  const local = expandPath(ctx.paths.home, source)
  if (entryAt(local) && !pinned && !isBareRepository(local)) return localAddress(local)

  if (isPackage(source)) return packageAddress(source, pinned)
  const [, location = source, fragment = ''] = entryAt(local) ? [] : (/^([^#]*)#(.*)$/s.exec(source) ?? [])
  if (/^https?:.*\/\.well-known\//.test(location) && !TREE_PAGE.test(location))
    return siteAddress(location, pinned || fragment)
  // On the page of a folder or a file, `#` is a place on that page.
  const isAnchor = /^https?:/.test(location) && TREE_PAGE.test(location)
  const [ownRef, fragmentPath = ''] = isAnchor ? [] : decoded(fragment).split(/:(.*)/s)
  const ref = checkedRef(pinned || ownRef)
  const exists = entryAt(expandPath(ctx.paths.home, location)) !== undefined
  const shorthand = exists ? null : SHORTHAND.exec(location)
  if (!exists && !shorthand && !looksLikeRemote(location) && !location.startsWith('-'))
    return localAddress(local)
  if (location.startsWith('file://') && /\.(?:zip|skill)$/i.test(location)) {
    if (ref || fragment) throw notFollowed(ref ?? fragment, source)
    return localAddress(pathOfFileUrl(location))
  }
  if (/^https?:.*\.(?:zip|tgz|tar\.gz)$|^https?:.*\/(?:download|blob|tree|raw)\/.*\.skill$/i.test(location))
    throw new Refusal('error.remoteArchive', { url: withoutCredentials(location) })

  const full = shorthand ? `https://github.com/${shorthand[1]}${shorthand[2] ?? ''}` : location
  const isOnDisk = full.startsWith('file://') && isFolder(decoded(full.slice('file://'.length)))
  const page = isOnDisk ? null : (GITLAB_PAGE.exec(full) ?? TREE_PAGE.exec(full))
  const otherPage =
    page || shorthand
      ? null
      : /(?<=^https?:.*)\/-\/.*|(?<=^https:\/\/github\.com\/[^/]+\/[^/]+)\/.+/.exec(full)
  if (otherPage) throw notFollowed(otherPage[0], source)
  const url = await remoteUrlOf(
    ctx,
    (page?.[1] ?? (shorthand ? `https://github.com/${shorthand[1]}` : full)).replace(/\/$/, ''),
  )
  const below = (folder: string): string => checkedFolder(`${folder}/${fragmentPath}`.replace(/\/+$/, ''))
  if (!page?.[2])
    return { kind: 'git', url, ref, within: below(decoded(shorthand?.[2] ?? '')), ...(pinned && { ownRef }) }

  ctx.job.report('fetching', 0, 1)
  const split = await splitRefAndPath(ctx, url, decoded(page[2]))
  return {
    kind: 'git',
    url,
    ref: ref ?? checkedRef(split.ref),
    within: below(split.within),
    ...(ref && { ownRef: split.ref }),
  }
}
