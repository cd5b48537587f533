import { posix } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '../context.ts'
import { decodeText } from '../disk/text.ts'
import { isSecretFile, type ManifestEntry } from '../disk/tree.ts'
import { isInGitFolder } from '../sources/unpack.ts'

const SECRETS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/g,
  /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{36}|hf_[A-Za-z\d]{34})/g,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|xox[abprs]-\d[\w-]{15,}|[sr]k_live_\w{20,})/g,
  /\bsk-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Z])[\w-]{30,}/g,
  /:\/\/[^\s/:@]{1,100}:(?=[^\s/@]{0,200}\d)[^\s/@$<{]{8,200}@(?!localhost|127\.)/g,
]
const PLACEHOLDER = /example|x{6}|your|passw/i

/** The line of the first private key, token or password in a URL. */
export function secretLineIn(text: string): number | undefined {
  const found = SECRETS.flatMap(
    (pattern) => text.matchAll(pattern).find(([match]) => !PLACEHOLDER.test(match))?.index ?? [],
  )
  return found.length > 0 ? text.slice(0, Math.min(...found)).split('\n').length : undefined
}

/** The first line that names this user's home folder. A line that others wrote, about /root say, tells nothing. */
function homeLineIn(
  { paths, snapshots }: Context,
  text: string,
  theirs: ManifestEntry[],
): number | undefined {
  const home = paths.home.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&')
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
  const line = secretLineIn(text)
  if (line !== undefined) return message('notice.syncSecret', { path, line })
  const homeLine = homeLineIn(
    ctx,
    text,
    published.filter((each) => each.path === entry.path),
  )
  return homeLine === undefined ? undefined : message('notice.syncHomeWithheld', { path, line: homeLine })
}
