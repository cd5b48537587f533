import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Release, ReleaseOffer } from '#shared/model/releases.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { diffIterations, latestIteration } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { protectionOf, requireSkill } from '#core/kernel/skills/skills.ts'
import { noticeImpactOfFiles } from '#core/services/graph/impact.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { iterationFinder, releaseRows } from './records.ts'
import { canaryOffer, planRunnableRelease } from './runnable.ts'
import { compareTags, isVersionTag } from './versions.ts'

/** Oldest first. */
export function listReleases(ctx: Context, skill: SkillRow): Release[] {
  const iterationWith = iterationFinder(ctx, skill)
  return releaseRows(ctx, skill.uid)
    .map(({ tag, iteration, files, notes, author, at }) => ({
      tag,
      ...(files ? { iteration: iterationWith(files), received: true as const } : { iteration }),
      notes,
      author,
      at: new Date(at).toISOString(),
    }))
    .sort((a, b) => compareTags(a.tag, b.tag))
}

/** The releases that may be run: not those that came by sync and that nobody has accepted here. */
export const acceptedReleases = (ctx: Context, skill: SkillRow): (Release & { iteration: number })[] =>
  listReleases(ctx, skill).flatMap(({ iteration, ...rest }) =>
    iteration === null ? [] : { ...rest, iteration },
  )

export function releasableIteration(ctx: Context, skill: SkillRow): number {
  if (protectionOf(skill) === 'changed') throw new Refusal('error.reviewFirst', { skill: skill.id })
  return latestIteration(ctx, skill.uid)?.iteration ?? 0
}

export function releaseOffer(ctx: Context, { id }: { id: string }): ReleaseOffer {
  const skill = requireSkill(ctx, id)
  return canaryOffer(ctx, skill, listReleases(ctx, skill))
}

function showChangesSince(draft: Draft, skill: SkillRow, last: Release, iteration: number): void {
  const diffs = diffIterations(draft.ctx, skill, last.tag, iteration)
  draft.diffs.push(...diffs)
  if (diffs.length === 0) return draft.notice('release.unchanged', { tag: last.tag })
  draft.notice('release.changesSince', { tag: last.tag })
  noticeImpactOfFiles(draft, skill, diffs)
}

export async function planRelease(draft: Draft, input: ParsedInput<'releases.create'>): Promise<void> {
  const { ctx } = draft
  const { tag, notes, checked } = input
  if (!isVersionTag(tag)) throw new Refusal('error.notAVersion', { tag })
  const skill = await openForChange(draft, input.id)
  const iteration = releasableIteration(ctx, skill)
  if (checked && checked !== iteration) throw new Refusal('error.changedSinceCheck', { skill: skill.id })
  const releases = listReleases(ctx, skill)
  const last = releases.at(-1)
  if (last && compareTags(tag, last.tag) <= 0)
    throw new Refusal('error.versionNotHigher', { skill: skill.id, tag, last: last.tag })

  draft.summary = message('op.release', { skill: skill.id, tag, iteration })
  if (last) showChangesSince(draft, skill, last, iteration)
  planRunnableRelease(draft, skill, releases, input)
  draft.put('sm_releases', {
    skill_uid: skill.uid,
    tag,
    iteration,
    files: null,
    notes,
    author: ctx.author,
    at: ctx.now(),
  })
}
