import { hash } from 'node:crypto'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import type { UpdateReport } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type Tables } from '#core/foundation/db/rows.ts'
import { isFolder } from '#core/foundation/disk/locate.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { manifestOfCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { keptBytes, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import {
  listIterations,
  storeManifest,
  survivingAt,
  survivingManifest,
} from '#core/kernel/history/iterations.ts'
import { AS_FIRST_INSTALLED, originOf, type StoredOrigin } from '#core/kernel/skills/origin.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { checkedRef, repositoryKey } from './address.ts'
import { copyOf, isListed, readSource, type Candidate } from './candidates.ts'
import { fetchAddress, type Fetched } from './fetch.ts'
import { locateUpstream, seenAmong } from './locate.ts'
import { fetchRepository, type Repository } from './repository.ts'
import { aboutFiles, standIns, unfetchedIn, withoutUnfetched } from './unfetched.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

const PARALLEL_FETCHES = 4

type Upstream =
  /** `said` tells of content that the source names but does not hold. */
  | {
      state: 'found'
      base: ManifestEntry[]
      theirs: ManifestEntry[]
      origin: StoredOrigin
      said: Message[]
      copy: CopyPlan
    }
  | { state: 'gone' | 'failed'; said: Message }

export interface Survey {
  /** By uid. */
  upstreams: Map<string, Upstream>
  newSiblings: UpdateReport['newSiblings']
  sources: Tables['sm_sources'][]
}

type Tracked = { skill: SkillRow; origin: StoredOrigin }

const sourceRowOf = (
  { url, ref }: Pick<Fetched, 'url' | 'ref'>,
  candidates: Candidate[],
): Tables['sm_sources'] => ({
  url: repositoryKey(url),
  ref: ref ?? '',
  paths: JSON.stringify(candidates.filter(isListed).map(({ path }) => path)),
})

/** Notes which skills the source has now, so that an update can tell which are new. */
export const rememberSource = (draft: Draft, ...source: Parameters<typeof sourceRowOf>): void =>
  draft.put('sm_sources', sourceRowOf(...source))

export const dropWaitingUpdate = (draft: Draft, skill: { uid: string }): void =>
  draft.delete('sm_updates', { skill_uid: skill.uid })

/**
 * For a skill that we did not install from this source, the base is worked out file by file: it is our latest version
 * that the source has once had, byte for byte. A file with no such version is kept, or becomes a conflict.
 */
async function inferBase(
  ctx: Context,
  skill: SkillRow,
  repository: Repository | undefined,
  commit: string | null,
  path: string,
): Promise<ManifestEntry[]> {
  if (!repository || !commit) return []
  const past = await repository.pastFiles(ctx, commit, path)
  const versions = [
    ...listIterations(ctx, skill.uid).flatMap(({ iteration }) => survivingAt(ctx, skill, iteration)),
    ...currentTree(ctx, skill),
  ]
  const wasThere = (entry: ManifestEntry): boolean => {
    const bytes = keptBytes(ctx.snapshots, entry)
    // It may have been checked out with Windows line endings.
    const forms = bytes
      ? [bytes, Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')]
      : []
    return forms.some((form) =>
      past.has(`${entry.path}\0${hash('sha1', Buffer.concat([Buffer.from(`blob ${form.length}\0`), form]))}`),
    )
  }
  return [...Map.groupBy(versions, (entry) => entry.path).values()].flatMap(
    (each) => each.findLast(wasThere) ?? [],
  )
}

/** The source's files when last installed, or if that is not known, the first that the skill had here. */
export const installedFiles = (ctx: Context, skill: SkillRow, { base }: StoredOrigin): ManifestEntry[] =>
  base && base !== AS_FIRST_INSTALLED ? survivingManifest(ctx, base) : survivingAt(ctx, skill, 1)

function offeredFiles(
  ctx: Context,
  skill: SkillRow,
  found: Candidate,
  { kind }: Fetched,
  base: ManifestEntry[],
): { theirs: ManifestEntry[]; said: Message[]; copy: CopyPlan } {
  const copy = copyOf(found)
  const theirs = manifestOfCopy(copy, ctx.snapshots)
  const unfetched = unfetchedIn(copy, found.realPath, kind)
  if (unfetched.size === 0) return { theirs, said: [], copy }
  const { files, outdated } = standIns(unfetched, skill.path, currentTree(ctx, skill))
  const arriving = changedEntries(base, theirs).filter(({ path }) => unfetched.get(path) && !files.has(path))
  return {
    copy,
    theirs: withoutUnfetched(unfetched, files, base, theirs),
    said: [
      ...aboutFiles('notice.realFilesKept', skill.id, outdated),
      ...aboutFiles(
        'notice.notFetched',
        skill.id,
        arriving.map(({ path }) => path),
      ),
    ],
  }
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
  const before = ctx.db.get<typeof row>(
    'SELECT * FROM sm_sources WHERE url = ? AND ref = ?',
    row.url,
    row.ref,
  )
  const knownPaths = new Set(parseList(before?.paths ?? '[]'))
  const claimed = new Set<Candidate>()

  for (const [index, { skill, origin }] of group.entries()) {
    await ctx.job.step('skills', index, group.length)
    const files = installedFiles(ctx, skill, origin)
    const found = locateUpstream(ctx.snapshots, skill, { ...origin, files }, candidates)
    if (!found) {
      survey.upstreams.set(skill.uid, {
        state: 'gone',
        said: message('notice.goneUpstream', { skill: skill.id, source: origin.url }),
      })
      continue
    }
    claimed.add(found)
    const base = origin.base ? files : await inferBase(ctx, skill, repository, fetched.revision, found.path)
    const { theirs, said, copy } = offeredFiles(ctx, skill, found, fetched, base)
    survey.upstreams.set(skill.uid, {
      state: 'found',
      said,
      copy,
      base,
      theirs,
      origin: {
        ...origin,
        path: found.path,
        revision: fetched.revision,
        base: storeManifest(ctx, theirs),
        seen: seenAmong(candidates, found),
      },
    })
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
      const { said } = toFailure(error)
      for (const { skill } of affected) {
        const isRefGone = said.code === 'error.noSuchRef'
        survey.upstreams.set(skill.uid, {
          state: 'failed',
          said: isRefGone ? message('error.refGone', { ...said.params, skill: skill.id }) : said,
        })
      }
    }
  }
  const [
    {
      origin: { kind, url },
    },
  ] = group as [Tracked]
  await orFail(group, async () => {
    if (kind !== 'git') {
      if (kind === 'folder' && !isFolder(url)) throw new Refusal('error.noSuchPath', { path: url })
      return surveyRef(
        ctx,
        survey,
        group,
        await fetchAddress(ctx, { kind, url, ref: null, within: '' }, reuse),
      )
    }
    const byRef = Map.groupBy(group, ({ origin }) => checkedRef(origin.ref))
    const history = group.some(({ origin }) => origin.base === null)
    const repository = await fetchRepository(ctx, await remoteUrlOf(ctx, url), [...byRef.keys()], {
      history,
      reuse,
    })
    for (const [ref, skills] of byRef) {
      await orFail(skills, async () => {
        const revision = await repository.commitOf(ctx, ref)
        const root = await repository.filesAt(ctx, revision, commonFolder(skills))
        await surveyRef(ctx, survey, skills, { kind, url, ref, revision, root, within: [''] }, repository)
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
