import { posix, sep } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { escapePattern } from '#core/foundation/disk/patterns.ts'
import { abridge, decodeText } from '#core/foundation/disk/text.ts'
import { ignoredIn } from '#core/foundation/secrets/ignored.ts'
import { causeOfAlarm, SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { CARD_INDEX_PATH } from '#core/foundation/skill-text/card-paths.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import type { ManifestEntry, Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isInGitFolder } from '#core/features/sources/unpack.ts'
import type { Round } from './round.ts'

export const LISTED_CHARACTERS = 300
export const MAX_NAMED_FILES = 10

/** The first line that names this user's home folder. Lines that others wrote, about /root for example, do not count. */
function homeLineIn({ paths, snapshots }: Context, text: string, theirs: Tree): number | undefined {
  // A Windows path is also written with slashes, with doubled backslashes, and in any case.
  const home = paths.home
    .split(sep)
    .map(escapePattern)
    .join(WINDOWS ? '[/\\\\]+' : '/')
  const namesHome = new RegExp(`(?<![\\w.-])${home}(?![\\w-])`, WINDOWS ? 'i' : '')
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
function staysInside(path: string, target: string, tree: Tree): boolean {
  if (/^\/|[\\:]/.test(target)) return false
  let at = posix.dirname(path)
  return target.split('/').every((step) => {
    if (tree.some((entry) => entry.path === at && 'link' in entry)) return false
    at = posix.join(at, step)
    return at !== '..'
  })
}

/** False for a file that sync neither pushes nor receives. */
export const isSyncable = (entry: ManifestEntry, tree: Tree): boolean =>
  !isSecretFile(entry.path) &&
  !isInGitFolder(entry.path) &&
  !/[\\\p{Cc}]/u.test(entry.path) &&
  ('link' in entry ? staysInside(entry.path, entry.link, tree) : entry.kept)

/** Returns why a file of `tree` must not be pushed, if it must not. `published` are the files of the remote and of a git source. */
export function reasonsToWithhold(
  ctx: Context,
  skill: SkillRow,
  tree: Tree,
  published: Tree,
  secrets = new SkillSecrets(ctx, skill.path),
): (entry: ManifestEntry) => Message | undefined {
  return (entry) => {
    const path = `${skill.id}/${entry.path}`
    if (!isSyncable(entry, tree)) return message('notice.syncLocalFile', { path })
    const bytes = 'hash' in entry ? ctx.snapshots.get(entry.hash) : Buffer.from(entry.link)
    const [alarm] = secrets.alarmsIn(entry.path, bytes)
    if (alarm?.at) return message('notice.syncSecret', { path, line: alarm.at.line })
    if (alarm) return message('notice.syncWithheld', { path, cause: causeOfAlarm(alarm) })
    const theirs = published.filter((each) => each.path === entry.path)
    const line = homeLineIn(ctx, decodeText(bytes), theirs)
    return line === undefined ? undefined : message('notice.syncHomeWithheld', { path, line })
  }
}

/** `wanted`, with what the skill's `.gitignore` names left as the remote has it. */
export function withoutIgnored(draft: Draft, skill: SkillRow, theirs: Tree, wanted: Tree): Tree {
  const isIgnored = ignoredIn(skill.path)
  const changes = changedEntries(theirs, wanted)
  const ignored = changes.filter(({ path, after }) => after && isIgnored(path))
  // A cache or a log is ignored at every sync, so it is mentioned only with a push, or if the remote has the file.
  const told = ignored.filter(
    ({ path, before }) => before || path === skill.entry_file || ignored.length < changes.length,
  )
  const files = abridge(told.map(({ path }) => path).join(', '), LISTED_CHARACTERS)
  if (files) draft.notice('notice.syncIgnored', { skill: skill.id, files })
  const paths = new Set(ignored.map(({ path }) => path))
  return withPathsOf(wanted, theirs, (path) => paths.has(path))
}

/** The tags of a skill, without any that holds a secret. Those that the remote already has are kept. */
export function withoutSecretTags(
  { draft, isSecretLabel }: Round,
  skill: SkillRow,
  tags: string[],
  theirs: string[] = [],
): string[] {
  const safe = tags.filter((tag) => theirs.includes(tag) || !isSecretLabel(tag))
  if (safe.length < tags.length) draft.notice('notice.syncSecretName', { skill: skill.id })
  return safe
}

/** The list of cards is generated after the other files were filtered, so it is checked against `.gitignore` here. */
export const withoutIgnoredList = (skill: SkillRow, listed: Tree, theirs: Tree): Tree =>
  ignoredIn(skill.path)(CARD_INDEX_PATH)
    ? withPathsOf(listed, theirs, (path) => path === CARD_INDEX_PATH)
    : listed
