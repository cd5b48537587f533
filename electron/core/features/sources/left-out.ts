import { basename } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { skillsInside } from '#core/kernel/skills/discover.ts'
import { isListed, shownPath, type Candidate, type Source } from './candidates.ts'
import { aboutFiles } from './unfetched.ts'

const MOST_NAMED = 5

const counted = (paths: string[]) => ({ count: paths.length, paths: shortList(paths, MOST_NAMED) })

/** Names what could not be read as a skill of the source. */
export function aboutUnread(source: Source): Message[] {
  const lost = source.leftOut?.filter((path) => isEntryName(basename(path))) ?? []
  const ignored = source.ignored.flatMap(skillsInside).map((path) => shownPath(source, path))
  return [
    ...(source.commit?.unlisted ?? []),
    ...aboutFiles('notice.unportableLeftOut', source.url, lost),
    ...source.skipped.map((path) => message('notice.linkSkipped', { path: shownPath(source, path) })),
    ...(ignored.length > 0 ? [message('notice.inIgnoredFolder', counted(ignored))] : []),
  ]
}

/** Names the skills that adding the whole source passes over, and says why. */
export function aboutAside(candidates: Candidate[]): Message[] {
  const notices = [...Map.groupBy(candidates, ({ aside, parent }) => (parent ? undefined : aside))].flatMap(
    ([aside, skills]) =>
      aside && aside !== 'nested'
        ? message(`notice.aside.${aside}`, counted(skills.map(({ path }) => path)))
        : [],
  )
  return notices.length > 0 ? [...notices, message('notice.asideByChoice')] : []
}

/** Names the skills that a list of the source has no row for. */
export const aboutUnlisted = (candidates: Candidate[]): Message[] =>
  candidates
    .filter((each) => !isListed(each))
    .map(({ path, parent }) => message('notice.nested', { path, skill: parent?.name ?? '' }))
