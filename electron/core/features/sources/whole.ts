// A repository's files are downloaded only for the skills that someone wants.
import { join, relative, sep } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { listFolder } from '#core/foundation/disk/locate.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { siblingsNamedIn } from '#core/foundation/skill-text/siblings.ts'
import { answeringTo, copyOf, pickCandidate, readOutline, type Candidate, type Source } from './candidates.ts'
import type { Fetched } from './fetch.ts'
import type { Needs } from './needs.ts'
import { isAt } from './outline.ts'
import { aboutFiles } from './unfetched.ts'

const MOST_NAMED = 12

const pathIn = ({ root }: Fetched, path: string): string => relative(root, path).replaceAll(sep, '/')

/** Downloads these skills' files, and those that they need from elsewhere in the source. */
export async function makeWhole(ctx: Context, source: Source, skills: Candidate[]): Promise<void> {
  const { commit, listings } = source
  const due = skills.filter(({ isWhole }) => !isWhole)
  if (!commit || due.length === 0) return
  await commit.fill(
    ctx,
    due.map(({ path }) => path),
  )
  for (const skill of due) skill.isWhole = true
  // What arrives may name more.
  for (let unsettled = due; unsettled.length > 0;) {
    const asking = unsettled.map((skill) => ({ skill, asked: copyOf(skill).needs.asked }))
    const hasNews = await commit.fill(
      ctx,
      asking.flatMap(({ asked }) => asked.map((path) => pathIn(source, path))),
    )
    unsettled = hasNews ? asking.flatMap(({ skill, asked }) => (asked.length > 0 ? skill : [])) : []
  }
  for (const folder of listings.keys()) listings.set(folder, listFolder(folder))
  await commit.keep(ctx)
}

/** Every skill in the source's chosen folders, with all its files. */
export async function readSource(ctx: Context, fetched: Fetched): Promise<Source> {
  const source = await readOutline(ctx, fetched)
  await makeWhole(ctx, source, source.candidates)
  return source
}

/** The skills of these names. Only their files can tell whether several that answer to one name are the same. */
export async function pickNamed(ctx: Context, source: Source, names: string[]): Promise<Candidate[]> {
  const rivals = names.map((name) => answeringTo(source, name)).filter(({ length }) => length > 1)
  await makeWhole(ctx, source, rivals.flat())
  return [...new Set(names.map((name) => pickCandidate(source, name)))]
}

/**
 * Makes the chosen skills whole, and the skills beside them that they refer to, unless `isWanted` declines one. Returns
 * the latter, each with the skill that needs it. `all` are the skills of the whole source.
 */
export async function siblingsFor(
  ctx: Context,
  source: Source,
  chosen: Candidate[],
  all: Candidate[],
  isWanted: (sibling: Candidate) => boolean,
): Promise<Map<Candidate, Candidate>> {
  const others = new Map(all.map((each) => [each.realPath, each]))
  for (const { realPath } of chosen) others.delete(realPath)
  const siblings = new Map<Candidate, Candidate>()
  for (let arriving = chosen; arriving.length > 0;) {
    await makeWhole(ctx, source, arriving)
    arriving = arriving.flatMap((skill) =>
      (others.size > 0 ? copyOf(skill, source.listings).needs.siblings : []).flatMap((name) => {
        const sibling = others.get(join(skill.realPath, '..', name))
        if (!sibling || !others.delete(sibling.realPath) || !isWanted(sibling)) return []
        siblings.set(sibling, skill)
        return sibling
      }),
    )
  }
  return siblings
}

/** Says which files come with a skill from outside its folder, and which cannot. A sibling may be in the library already. */
export const aboutNeeds = (
  skill: string,
  { brought, missing }: Needs,
  hasSkill: (name: string) => boolean,
): Message[] => [
  ...aboutFiles('notice.broughtAlong', skill, brought.length > 0 ? [shortList(brought, MOST_NAMED)] : []),
  ...aboutFiles(
    'notice.willBeMissing',
    skill,
    missing.filter((path) => !siblingsNamedIn(path).some(hasSkill)),
  ),
]

/** Why the source's submodules and Git LFS files at or on the way to these real paths were not fetched. */
export function failuresAt(source: Fetched, paths: string[]): [path: string, cause: Message][] {
  if (!source.commit) return []
  const places = paths.map((path) => pathIn(source, path) || '.')
  return [...source.commit.failures].filter(([path]) =>
    places.some((place) => isAt(path, place) || isAt(place, path)),
  )
}

/** One notice for each reason. `here` are the skill's files whose very content is installed already. */
export function aboutFailures(
  source: Fetched,
  { realPath }: Candidate,
  { asked }: Needs,
  here: string[] = [],
): Message[] {
  const spared = new Set(here.map((path) => pathIn(source, join(realPath, path))))
  const failures = failuresAt(source, [realPath, ...asked]).filter(([path]) => !spared.has(path))
  const byCause = Map.groupBy(failures, ([, cause]) => JSON.stringify(cause))
  return [...byCause.values()].flatMap((alike) => {
    const files = shortList(
      alike.map(([path]) => path),
      MOST_NAMED,
    )
    return alike.slice(0, 1).map(([, cause]) => message('notice.whyNotFetched', { files, cause }))
  })
}
