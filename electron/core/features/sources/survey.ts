// Goes through the sources of some skills, and fetches those that have to be read.
import { Refusal, toFailure } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder, realPath } from '#core/foundation/disk/locate.ts'
import { remoteUrlOf } from '#core/foundation/git/remote.ts'
import { originOf, repositoryKey } from '#core/kernel/skills/origin.ts'
import { checkedRef } from './address.ts'
import { askForTips } from './clone.ts'
import { fetchAddress, type Fetched } from './fetch.ts'
import type { LastCheck } from './last-check.ts'
import { fetchRepository, type Repository } from './repository.ts'
import { SourceCheck } from './source-check.ts'
import type { Stamps } from './stamps.ts'
import { knownPathsOf, reportNews, surveyRef, type Survey, type Tracked } from './upstream.ts'

const PARALLEL_FETCHES = 4

type Ref = string | null

interface Reader {
  /** The source's stamp, if that can be had without fetching it. `isOfUse` is false if a fetch must follow anyway. */
  peek: (ref: Ref, stamps: Stamps, isOfUse: boolean) => Promise<string | undefined>
  fetch: (ref: Ref, skills: Tracked[]) => Promise<{ fetched: Fetched; repository?: Repository }>
}

/** The folder that holds all these skills, outside which no submodule is opened. */
function commonFolder(group: Tracked[]): string {
  const [first = [], ...others] = group.map(({ origin }) => (origin.path ?? '').split('/'))
  const differs = first.findIndex(
    (part, depth) => part === '.' || others.some((path) => path[depth] !== part),
  )
  return first.slice(0, differs < 0 ? undefined : differs).join('/')
}

async function gitReader(ctx: Context, url: string, group: Tracked[], reuse: boolean): Promise<Reader> {
  const refs = [...new Set(group.map(({ origin }) => checkedRef(origin.ref)))]
  const history = group.some(({ origin }) => origin.base === null)
  const remote = await remoteUrlOf(ctx, url)
  let tips: ReturnType<typeof askForTips> | undefined
  let opened: Promise<Repository> | undefined
  return {
    peek: async (ref, _, isOfUse) =>
      isOfUse ? (await (tips ??= askForTips(ctx, remote, refs)))[refs.indexOf(checkedRef(ref))] : undefined,
    async fetch(ref, skills) {
      const repository = await (opened ??= fetchRepository(ctx, remote, refs, { history, reuse }))
      const files = await repository.filesAt(ctx, checkedRef(ref), commonFolder(skills))
      return { fetched: { ...files, url, within: [''], stamp: files.revision }, repository }
    },
  }
}

async function readerOf(ctx: Context, group: Tracked[], reuse: boolean): Promise<Reader> {
  const { kind, url } = (group[0] as Tracked).origin
  if (kind === 'git') return gitReader(ctx, url, group, reuse)
  if (kind === 'folder' && !isFolder(url)) throw new Refusal('error.noSuchPath', { path: url })
  return {
    async peek(_, stamps, isOfUse) {
      if (kind === 'folder' || kind === 'archive') return stamps.ofSource(realPath(url))
      return kind === 'site' && isOfUse ? (await import('./site.ts')).peekAtSite(ctx, url) : undefined
    },
    async fetch(ref, skills) {
      const only = skills.map(({ skill, origin }) => origin.path ?? skill.link_name)
      return { fetched: await fetchAddress(ctx, { kind, url, ref, within: '' }, reuse, only) }
    },
  }
}

async function surveySource(
  ctx: Context,
  survey: Survey,
  group: Tracked[],
  reuse: boolean,
  last: LastCheck | undefined,
): Promise<void> {
  const { kind, url } = (group[0] as Tracked).origin
  let opened: Promise<Reader> | undefined

  const surveyOne = async (ref: Ref, tracked: Tracked[]): Promise<void> => {
    const reader = await (opened ??= readerOf(ctx, group, reuse))
    const skills = tracked.map(({ skill }) => skill)
    const check = last && new SourceCheck(ctx, last, { kind, url, ref }, knownPathsOf(ctx, { url, ref }))
    const isRecalled = async (stamp: string | undefined): Promise<boolean> => {
      const news = await check?.recallAll(skills, stamp)
      if (news) reportNews(survey, { url, ref }, news)
      return news !== undefined
    }
    if (check && (await isRecalled(await reader.peek(ref, last.stamps, check.mayRecall(skills))))) return
    const { fetched, repository } = await reader.fetch(ref, tracked)
    if (fetched.stamp && (await isRecalled(fetched.stamp))) return
    await surveyRef(ctx, survey, tracked, fetched, { repository, check })
  }

  for (const [ref, tracked] of Map.groupBy(group, ({ origin }) => origin.ref)) {
    await surveyOne(ref, tracked).catch((error: unknown) => {
      ctx.job.throwIfCancelled()
      const failure = toFailure(error).said
      for (const { skill } of tracked) {
        const isRefGone = failure.code === 'error.noSuchRef'
        const said = isRefGone ? message('error.refGone', { ...failure.params, skill: skill.id }) : failure
        survey.upstreams.set(skill.uid, { state: 'failed', said })
      }
    })
  }
}

/**
 * Fetches each source once, a few at a time. One that fails does not stop the others. Call it outside the lock.
 * Given the `last` check, it leaves out the skills whose findings that recalls.
 */
export async function surveyUpstreams(
  ctx: Context,
  skills: SkillRow[],
  reuse: boolean,
  last?: LastCheck,
): Promise<Survey> {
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
      await surveySource(ctx, survey, group, reuse, last)
      done++
    }
  }
  await Promise.allSettled(Array.from({ length: PARALLEL_FETCHES }, work))
  ctx.job.throwIfCancelled()
  survey.newSiblings.sort((a, b) => `${a.source} ${a.path}`.localeCompare(`${b.source} ${b.path}`))
  return survey
}
