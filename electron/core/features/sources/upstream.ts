import { join } from 'node:path'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { UpdateReport } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type Tables } from '#core/foundation/db/rows.ts'
import { entryAt, isFolder } from '#core/foundation/disk/locate.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { manifestOfCopy, planCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { withModesOf, type Tree } from '#core/foundation/trees/tree.ts'
import { storeManifest, survivingAt, survivingManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { repositoryKey, AS_FIRST_INSTALLED, originOf, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { checkedRef } from './address.ts'
import { aboutLeftOut, copyOf, isListed, readOutline, type Candidate } from './candidates.ts'
import { fetchAddress, type Fetched } from './fetch.ts'
import { historyAround, type History } from './history.ts'
import { locateUpstream, seenAmong } from './locate.ts'
import { SHARED_FOLDER } from './needs.ts'
import { recoverBase } from './recover-base.ts'
import { fetchRepository, type Repository } from './repository.ts'
import { aboutFiles, standIns, unfetchedIn, withoutUnfetched } from './unfetched.ts'
import { aboutFailures, aboutNeeds, failuresAt, makeWhole } from './whole.ts'

const PARALLEL_FETCHES = 4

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

type Tracked = { skill: SkillRow; origin: StoredOrigin }

function sourceRowOf(
  { url, ref, others = [] }: Pick<Fetched, 'url' | 'ref' | 'others'>,
  candidates: Candidate[],
) {
  const paths = JSON.stringify([...candidates.filter(isListed), ...others].map(({ path }) => path))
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

const hasSkillNamed = (ctx: Context, name: string): boolean =>
  ctx.db.get("SELECT 1 FROM sm_skills WHERE link_name = ? AND kind IN ('library', 'linked')", name) !==
  undefined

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
): Offered {
  const theirs = withModesOf(found.disk, manifestOfCopy(copy, ctx.snapshots))
  const unfetched = unfetchedIn(copy, found.realPath, fetched.kind)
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

async function surveyRef(
  ctx: Context,
  survey: Survey,
  group: Tracked[],
  fetched: Fetched,
  repository?: Repository,
): Promise<void> {
  const outline = await readOutline(ctx, fetched, { mayBeEmpty: true })
  const { candidates } = outline
  const row = sourceRowOf(fetched, candidates)
  const before = ctx.db.get<typeof row>('SELECT * FROM sm_sources WHERE url = @url AND ref = @ref', row)
  const knownPaths = new Set(parseList(before?.paths ?? '[]'))
  const claimed = new Set<Candidate>()

  const located = group.map(({ skill, origin }) => {
    const files = installedFiles(ctx, skill, origin)
    return {
      skill,
      origin,
      files,
      found: locateUpstream(ctx.snapshots, skill, { ...origin, files }, candidates),
    }
  })
  await makeWhole(
    ctx,
    outline,
    located.flatMap(({ found }) => found ?? []),
  )

  for (const [index, { skill, origin, files, found }] of located.entries()) {
    await ctx.job.step('skills', index, group.length)
    const undelivered = fetched.failed?.get(origin.path ?? '')
    if (undelivered) {
      survey.upstreams.set(skill.uid, { state: 'failed', said: undelivered })
      continue
    }
    if (!found) {
      const said = message('notice.goneUpstream', { skill: skill.id, source: origin.url })
      const failure = failureAt(fetched, origin.path ? [join(fetched.root, origin.path)] : [])
      survey.upstreams.set(skill.uid, failure ?? { state: 'gone', said })
      continue
    }
    claimed.add(found)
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
    const offered = offeredFiles(ctx, skill, found, fetched, base, copy)
    const [revision, seen] = [fetched.revision, seenAmong(candidates, found)]
    const next = { ...origin, path: found.path, revision, base: storeManifest(ctx, offered.theirs), seen }
    const plain = () => manifestOfCopy(planCopy(found.realPath, found.reach), ctx.snapshots)
    survey.upstreams.set(skill.uid, { state: 'found', ...offered, plain, base, origin: next })
  }

  await fetched.commit?.keep(ctx)
  survey.sources.push(row)
  const source = fetched.ref ? `${fetched.url}#${fetched.ref}` : fetched.url
  const siblings = candidates
    .filter((each) => isListed(each) && !claimed.has(each) && (!each.aside || each.aside === 'nested'))
    .map(({ path, name, document }) => ({ path, name, description: document.description }))
  for (const sibling of before ? [...siblings, ...(fetched.others ?? [])] : [])
    if (!knownPaths.has(sibling.path)) survey.newSiblings.push({ source, ...sibling })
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
      for (const [ref, skills] of Map.groupBy(group, ({ origin }) => origin.ref)) {
        const only = skills.map(({ skill, origin }) => origin.path ?? skill.link_name)
        await orFail(skills, async () =>
          surveyRef(
            ctx,
            survey,
            skills,
            await fetchAddress(ctx, { kind, url, ref, within: '' }, reuse, only),
          ),
        )
      }
      return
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

/** The folder that holds all these skills, outside which no submodule is opened. */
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
