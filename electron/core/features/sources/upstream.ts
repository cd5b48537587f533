import { join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { UpdateReport } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type Tables } from '#core/foundation/db/rows.ts'
import { entryAt, isFolder } from '#core/foundation/disk/locate.ts'
import { manifestOfCopy, planCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { changedEntries, isSameTree } from '#core/foundation/trees/diff.ts'
import { withModesOf, type Tree } from '#core/foundation/trees/tree.ts'
import { storeManifest, survivingAt, survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { repositoryKey, AS_FIRST_INSTALLED, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { hasPackages } from './bulk.ts'
import { aboutLeftOut, copyOf, isListed, readOutline, type Candidate } from './candidates.ts'
import type { Fetched } from './fetch.ts'
import { historyAround, type History } from './history.ts'
import type { SourceNote } from './last-check.ts'
import { locateUpstream, seenAmong } from './locate.ts'
import { SHARED_FOLDER } from './needs.ts'
import { recoverBase } from './recover-base.ts'
import type { Repository } from './repository.ts'
import type { SourceCheck } from './source-check.ts'
import { aboutFiles, standIns, unfetchedIn, withoutUnfetched, type Unfetched } from './unfetched.ts'
import { aboutFailures, aboutNeeds, failuresAt, makeWhole } from './whole.ts'

interface Offered {
  theirs: Tree
  copy: CopyPlan
  /** The skill's folder alone and unchanged, as another installer copies it. */
  plain?: () => Tree
  /** Notices about content that the source names but does not hold. */
  said: Message[]
}

export type Upstream =
  | (Offered & { state: 'found'; base: Tree; origin: StoredOrigin })
  | { state: 'gone' | 'failed'; said: Message }

export interface Survey {
  /** By uid. */
  upstreams: Map<string, Upstream>
  newSiblings: UpdateReport['newSiblings']
  sources: Tables['sm_sources'][]
}

export type Tracked = { skill: SkillRow; origin: StoredOrigin }

function sourceRowOf(
  { url, ref, others = [] }: Pick<Fetched, 'url' | 'ref' | 'others'>,
  candidates: Candidate[],
) {
  const paths = JSON.stringify([...candidates.filter(isListed), ...others].map(({ path }) => path))
  return { url: repositoryKey(url), ref: ref ?? '', paths }
}

type Named = Pick<Fetched, 'url' | 'ref'>

/** As JSON, the paths of the skills that the source had when it was last added from or updated. */
export const knownPathsOf = (ctx: Context, source: Named): string | undefined =>
  ctx.db.get<{ paths: string }>(
    'SELECT paths FROM sm_sources WHERE url = @url AND ref = @ref',
    sourceRowOf(source, []),
  )?.paths

export function reportNews(survey: Survey, { url, ref }: Named, news: SourceNote['news']): void {
  for (const sibling of news) survey.newSiblings.push({ source: ref ? `${url}#${ref}` : url, ...sibling })
}

/** Notes which skills the source has now, so that an update can tell which are new. */
export const rememberSource = (draft: Draft, ...source: Parameters<typeof sourceRowOf>): void =>
  draft.put('sm_sources', sourceRowOf(...source))

export const dropWaitingUpdate = (draft: Draft, skill: { uid: string }): void =>
  draft.delete('sm_updates', { skill_uid: skill.uid })

/** The source's files when last installed, or if that is not known, the first that the skill had here. */
export const installedFiles = (ctx: Context, skill: SkillRow, { base }: StoredOrigin): Tree =>
  base && base !== AS_FIRST_INSTALLED ? survivingManifest(ctx, base) : survivingAt(ctx, skill, 1)

const SKILL_NAMED = `SELECT 1 FROM sm_skills WHERE link_name = @name AND kind IN ('library', 'linked')
  UNION ALL SELECT 1 FROM sm_renames r JOIN sm_skills ON uid = skill_uid WHERE r.link_name = @name`

/** A source still knows a skill by the name that it had before it was renamed here. */
const hasSkillNamed = (ctx: Context, name: string): boolean => ctx.db.get(SKILL_NAMED, { name }) !== undefined

/** A submodule that cannot be fetched today is no reason to think that the source has dropped what lies in it. */
function failureAt(fetched: Fetched, paths: string[]): Upstream | undefined {
  const submodules = failuresAt(fetched, paths).filter(
    ([path]) => isFolder(join(fetched.root, path)) || !entryAt(join(fetched.root, path)),
  )
  return submodules.map(([path, cause]) => ({
    state: 'failed' as const,
    said: message('error.submoduleNotFetched', { path, cause }),
  }))[0]
}

function offeredFiles(
  ctx: Context,
  skill: SkillRow,
  found: Candidate,
  fetched: Fetched,
  base: Tree,
  copy: ReturnType<typeof copyOf>,
  unfetched: Unfetched,
): Offered {
  const theirs = withModesOf(found.disk, manifestOfCopy(copy, ctx.snapshots))
  const changed = new Set(changedEntries(base, theirs).map(({ path }) => path))
  const brought = copy.needs.brought.filter((path) => !base.some((entry) => entry.path === path))
  const siblings = changed.size > 0 ? copy.needs.siblings.filter((name) => !hasSkillNamed(ctx, name)) : []
  const { files, outdated } = standIns(
    unfetched,
    skill.path,
    unfetched.size > 0 ? currentTree(ctx, skill) : [],
  )
  const here = [...files.keys()].filter((path) => !outdated.includes(path))
  const notices = [
    ...aboutLeftOut(fetched, found, skill.id, copy),
    ...aboutFailures(fetched, found, copy.needs, here),
    ...(changed.size > 0
      ? aboutNeeds(skill.id, { ...copy.needs, brought }, (name) => hasSkillNamed(ctx, name))
      : []),
    ...siblings.map((name) => message('notice.siblingLeft', { skill: skill.id, name })),
  ]
  if (unfetched.size === 0) return { theirs, said: notices, copy }
  const lacking = [...changed].filter((path) => unfetched.get(path) && !files.has(path))
  const said = [
    ...aboutFiles('notice.realFilesKept', skill.id, outdated),
    ...aboutFiles('notice.notFetched', skill.id, lacking),
    ...notices,
  ]
  return { copy, theirs: withoutUnfetched(unfetched, files, base, theirs), said }
}

function historyOf(
  ctx: Context,
  { kind, root, revision }: Fetched,
  repository?: Repository,
): History | undefined {
  const clone = repository?.clone
  if (clone && revision)
    return {
      gitDir: clone.gitDir,
      commit: revision,
      top: root,
      download: (files) => clone.download(ctx, files),
    }
  return kind === 'folder' ? historyAround(ctx, root) : undefined
}

export async function surveyRef(
  ctx: Context,
  survey: Survey,
  group: Tracked[],
  fetched: Fetched,
  { repository, check }: { repository?: Repository | undefined; check?: SourceCheck | undefined },
): Promise<void> {
  const outline = await readOutline(ctx, fetched, { mayBeEmpty: true })
  const { candidates } = outline
  const claimed = new Set<string>()
  const located: (Tracked & { files: Tree; found: Candidate | undefined })[] = []
  for (const [index, { skill, origin }] of group.entries()) {
    await ctx.job.step('skills', index, group.length)
    const locate = () => {
      const files = installedFiles(ctx, skill, origin)
      return { files, found: locateUpstream(ctx.snapshots, skill, { ...origin, files }, candidates) }
    }
    const unchanged = check?.recallOne(skill, fetched, () => locate().found)
    if (unchanged) claimed.add(unchanged)
    else located.push({ skill, origin, ...locate() })
  }
  await makeWhole(
    ctx,
    outline,
    located.flatMap(({ found }) => found ?? []),
  )

  for (const [index, { skill, origin, files, found }] of located.entries()) {
    await ctx.job.step('skills', index, located.length)
    const undelivered = fetched.failed?.get(origin.path ?? '')
    if (undelivered) {
      survey.upstreams.set(skill.uid, { state: 'failed', said: undelivered })
      continue
    }
    if (!found) {
      const said = message('notice.goneUpstream', { skill: skill.id, source: origin.url })
      const failure = failureAt(fetched, origin.path ? [join(fetched.root, origin.path)] : [])
      survey.upstreams.set(skill.uid, failure ?? { state: 'gone', said })
      if (!failure) check?.noteGone(skill)
      continue
    }
    claimed.add(found.path)
    const copy = copyOf(found)
    const failure =
      files.some(({ path }) => path.startsWith(`${SHARED_FOLDER}/`)) && failureAt(fetched, copy.needs.asked)
    if (failure) {
      survey.upstreams.set(skill.uid, failure)
      continue
    }
    const base = origin.base
      ? files
      : await recoverBase(ctx, skill, origin, found.realPath, historyOf(ctx, fetched, repository))
    const unfetched = unfetchedIn(copy, found.realPath, fetched.kind)
    const offered = offeredFiles(ctx, skill, found, fetched, base, copy, unfetched)
    // What could not be fetched today may come tomorrow, from the very same commit.
    if (check && failuresAt(fetched, [found.realPath, ...copy.needs.asked]).length === 0) {
      const isPlain = !!origin.base && unfetched.size === 0 && !hasPackages(copy)
      check.noteRead(skill, found, fetched, copy.needs, isPlain && isSameTree(base, offered.theirs))
    }
    const [revision, seen] = [fetched.revision, seenAmong(candidates, found)]
    const next = { ...origin, path: found.path, revision, base: storeManifest(ctx, offered.theirs), seen }
    const plain = () => manifestOfCopy(planCopy(found.realPath, found.reach), ctx.snapshots)
    survey.upstreams.set(skill.uid, { state: 'found', ...offered, plain, base, origin: next })
  }

  await fetched.commit?.keep(ctx)
  survey.sources.push(sourceRowOf(fetched, candidates))
  const before = knownPathsOf(ctx, fetched)
  const knownPaths = new Set(parseList(before ?? '[]'))
  const siblings = candidates
    .filter((each) => isListed(each) && (!each.aside || each.aside === 'nested'))
    .map(({ path, name, document }) => ({ path, name, description: document.description }))
  const news = [...siblings, ...(fetched.others ?? [])].filter(({ path }) => before && !knownPaths.has(path))
  if (!fetched.commit?.unlisted.length) check?.noteNews(news)
  reportNews(
    survey,
    fetched,
    news.filter(({ path }) => !claimed.has(path)),
  )
}
