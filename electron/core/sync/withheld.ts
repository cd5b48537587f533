import { posix } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '../context.ts'
import { decodeText } from '../disk/text.ts'
import { isSecretFile, type ManifestEntry } from '../disk/tree.ts'
import { secretLineInFile } from '../secrets/files.ts'
import { escapePattern } from '../patterns.ts'
import { isInGitFolder } from '../sources/unpack.ts'

/** The first line that names this user's home folder. A line that others wrote, about /root say, tells nothing. */
function homeLineIn(
  { paths, snapshots }: Context,
  text: string,
  theirs: ManifestEntry[],
): number | undefined {
  const home = escapePattern(paths.home)
  const namesHome = new RegExp(`(?<![\\w.-])${home}(?![\\w-])`)
  if (!namesHome.test(text)) return undefined
  const known = theirs.flatMap((each) =>
    'hash' in each && each.kept ? decodeText(snapshots.get(each.hash)) : [],
  )
  const index = text
    .split('\n')
    .findIndex((line) => namesHome.test(line) && !known.some((other) => other.includes(line.trim())))
  return index < 0 ? undefined : index + 1
}

/** A step through another link could lead anywhere, so only the last step may be one. */
function staysInside(path: string, target: string, tree: ManifestEntry[]): boolean {
  if (/^\/|[\\:]/.test(target)) return false
  let at = posix.dirname(path)
  return target.split('/').every((step) => {
    if (tree.some((entry) => entry.path === at && 'link' in entry)) return false
    at = posix.join(at, step)
    return at !== '..'
  })
}

/** False for what crosses in neither direction. */
export const canTravel = (entry: ManifestEntry, tree: ManifestEntry[]): boolean =>
  !isSecretFile(entry.path) &&
  !isInGitFolder(entry.path) &&
  !/[\\\p{Cc}]/u.test(entry.path) &&
  ('link' in entry ? staysInside(entry.path, entry.link, tree) : entry.kept)

/** Why a file must not be pushed, if it must not. `published` are the files of the remote and of a git source. */
export function reasonToWithhold(
  ctx: Context,
  skill: string,
  entry: ManifestEntry,
  tree: ManifestEntry[],
  published: ManifestEntry[],
): Message | undefined {
  const path = `${skill}/${entry.path}`
  if (!canTravel(entry, tree)) return message('notice.syncLocalFile', { path })
  const text = 'hash' in entry ? decodeText(ctx.snapshots.get(entry.hash)) : ''
  const line = secretLineInFile(entry.path, text)
  if (line !== undefined) return message('notice.syncSecret', { path, line })
  const homeLine = homeLineIn(
    ctx,
    text,
    published.filter((each) => each.path === entry.path),
  )
  return homeLine === undefined ? undefined : message('notice.syncHomeWithheld', { path, line: homeLine })
}
