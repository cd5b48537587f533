import { Refusal, toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { UpdateReport } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type Tables } from '#core/foundation/db/rows.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { manifestOfCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { withModesOf, type Tree } from '#core/foundation/trees/tree.ts'
import { storeManifest, survivingAt, survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { AS_FIRST_INSTALLED, originOf, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { checkedRef, repositoryKey } from './address.ts'
import { aboutLeftOut, copyOf, isListed, readSource, type Candidate } from './candidates.ts'
import { fetchAddress, type Fetched } from './fetch.ts'
import { historyAround, type History } from './history.ts'
import { locateUpstream, seenAmong } from './locate.ts'
import { recoverBase } from './recover-base.ts'
import { fetchRepository, type Repository } from './repository.ts'
import { aboutFiles, standIns, unfetchedIn, withoutUnfetched } from './unfetched.ts'

const PARALLEL_FETCHES = 4

interface Offered {
  theirs: Tree
  copy: CopyPlan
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

type Tracked = { skill: SkillRow; origin: StoredOrigin }

function sourceRowOf({ url, ref }: Pick<Fetched, 'url' | 'ref'>, candidates: Candidate[]) {
  const paths = JSON.stringify(candidates.filter(isListed).map(({ path }) => path))
  return { url: repositoryKey(url), ref: ref ?? '', paths }
}

/** Notes which skills the source has now, so that an update can tell which are new. */
export const rememberSource = (draft: Draft, ...source: Parameters<typeof sourceRowOf>): void =>
  draft.put('sm_sources', sourceRowOf(...source))

export const dropWaitingUpdate = (draft: Draft, skill: { uid: string }): void =>
  draft.delete('sm_updates', { skill_uid: skill.uid })

/** The source's files when last installed, or if that is not known, the first that the skill had here. */
export const installedFiles = (ctx: Context, skill: SkillRow, { base }: StoredOrigin): Tree =>
  base && base !== AS_FIRST_INSTALLED ? survivingManifest(ctx, base) : survivingAt(ctx, skill, 1)

function offeredFiles(
  ctx: Context,
  skill: SkillRow,
  found: Candidate,
  fetched: Fetched,
  base: Tree,
): Offered {
  const copy = copyOf(found)
  const theirs = withModesOf(found.disk, manifestOfCopy(copy, ctx.snapshots))
  const unfetched = unfetchedIn(copy, found.realPath, fetched.kind)
  const leftOut = aboutLeftOut(fetched, found, skill.id, copy)
  if (unfetched.size === 0) return { theirs, said: leftOut, copy }
  const { files, outdated } = standIns(unfetched, skill.path, currentTree(ctx, skill))
  const lacking = changedEntries(base, theirs)
    .map(({ path }) => path)
    .filter((path) => unfetched.get(path) && !files.has(path))
  const said = [
    ...aboutFiles('notice.realFilesKept', skill.id, outdated),
    ...aboutFiles('notice.notFetched', skill.id, lacking),
    ...leftOut,
  ]
  return { copy, theirs: withoutUnfetched(unfetched, files, base, theirs), said }
}

function historyOf(
  ctx: Context,
  { kind, root, revision }: Fetched,
  repository?: Repository,
): History | undefined {
  if (repository && revision) return { gitDir: repository.gitDir, commit: revision, top: root }
  return kind === 'folder' ? historyAround(ctx, root) : undefined
}

async function surveyRef(
  ctx: Context,
  survey: Survey,
  group: Tracked[],
  fetched: Fetched,
  repository?: Repository,
): Promise<void> {
  const { candidates } = await readSource(ctx, fetched, { mayBeEmpty: true })
  const row = sourceRowOf(fetched, candidates)
  const before = ctx.db.get<typeof row>('SELECT * FROM sm_sources WHERE url = @url AND ref = @ref', row)
  const knownPaths = new Set(parseList(before?.paths ?? '[]'))
  const claimed = new Set<Candidate>()

  for (const [index, { skill, origin }] of group.entries()) {
    await ctx.job.step('skills', index, group.length)
    const files = installedFiles(ctx, skill, origin)
    const found = locateUpstream(ctx.snapshots, skill, { ...origin, files }, candidates)
    if (!found) {
      const said = message('notice.goneUpstream', { skill: skill.id, source: origin.url })
      survey.upstreams.set(skill.uid, { state: 'gone', said })
      continue
    }
    claimed.add(found)
    const base = origin.base
      ? files
      : await recoverBase(ctx, skill, origin, found.realPath, historyOf(ctx, fetched, repository))
    const offered = offeredFiles(ctx, skill, found, fetched, base)
    const [revision, seen] = [fetched.revision, seenAmong(candidates, found)]
    const next = { ...origin, path: found.path, revision, base: storeManifest(ctx, offered.theirs), seen }
    survey.upstreams.set(skill.uid, { state: 'found', ...offered, base, origin: next })
  }

  survey.sources.push(row)
  const source = fetched.ref ? `${fetched.url}#${fetched.ref}` : fetched.url
  for (const each of before ? candidates : []) {
    const { path, name, document } = each
    if (isListed(each) && !knownPaths.has(path) && !claimed.has(each))
      survey.newSiblings.push({ source, path, name, description: document.description })
  }
}

async function surveySource(ctx: Context, survey: Survey, group: Tracked[], reuse: boolean): Promise<void> {
  const orFail = async (affected: Tracked[], work: () => Promise<void>): Promise<void> => {
    try {
      await work()
    } catch (error) {
      ctx.job.throwIfCancelled()
      const failure = toFailure(error).said
      for (const { skill } of affected) {
        const isRefGone = failure.code === 'error.noSuchRef'
        const said = isRefGone ? message('error.refGone', { ...failure.params, skill: skill.id }) : failure
        survey.upstreams.set(skill.uid, { state: 'failed', said })
      }
    }
  }
  const { kind, url } = (group[0] as Tracked).origin
  await orFail(group, async () => {
    if (kind !== 'git') {
      if (kind === 'folder' && !isFolder(url)) throw new Refusal('error.noSuchPath', { path: url })
      const fetched = await fetchAddress(ctx, { kind, url, ref: null, within: '' }, reuse)
      return surveyRef(ctx, survey, group, fetched)
    }
    const byRef = Map.groupBy(group, ({ origin }) => checkedRef(origin.ref))
    const history = group.some(({ origin }) => origin.base === null)
    const remote = await remoteUrlOf(ctx, url)
    const repository = await fetchRepository(ctx, remote, [...byRef.keys()], { history, reuse })
    for (const [ref, skills] of byRef) {
      await orFail(skills, async () => {
        const files = await repository.filesAt(ctx, ref, commonFolder(skills))
        await surveyRef(ctx, survey, skills, { ...files, url, within: [''] }, repository)
      })
    }
  })
}

/** The folder that holds all these skills, which is all that is taken of a very large repository. */
function commonFolder(group: Tracked[]): string {
  const [first = [], ...others] = group.map(({ origin }) => (origin.path ?? '').split('/'))
  const differs = first.findIndex(
    (part, depth) => part === '.' || others.some((path) => path[depth] !== part),
  )
  return first.slice(0, differs < 0 ? undefined : differs).join('/')
}

/** Fetches each source once, a few at a time. One that fails does not stop the others. Call it outside the lock. */
export async function surveyUpstreams(ctx: Context, skills: SkillRow[], reuse: boolean): Promise<Survey> {
  const survey: Survey = { upstreams: new Map(), newSiblings: [], sources: [] }
  const tracked = skills.flatMap((skill) => {
    const origin = originOf(skill)
    return origin ? [{ skill, origin }] : []
  })
  const sources = Map.groupBy(tracked, ({ origin }) => `${origin.kind} ${repositoryKey(origin.url)}`)
  const waiting = sources.values()
  let done = 0
  const work = async (): Promise<void> => {
    for (const group of waiting) {
      ctx.job.report('fetching', done, sources.size)
      await surveySource(ctx, survey, group, reuse)
      done++
    }
  }
  await Promise.allSettled(Array.from({ length: PARALLEL_FETCHES }, work))
  ctx.job.throwIfCancelled()
  survey.newSiblings.sort((a, b) => `${a.source} ${a.path}`.localeCompare(`${b.source} ${b.path}`))
  return survey
}
