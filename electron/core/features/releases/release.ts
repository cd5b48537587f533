import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Release, ReleaseOffer } from '#shared/model/releases.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { changedEntries, diffOfEntries } from '#core/foundation/trees/diff.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { diffIterations, latestIteration, survivingAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { protectionOf, requireSkill } from '#core/kernel/skills/skills.ts'
import { noticeImpactOfFiles } from '#core/services/graph/impact.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { iterationFinder, releaseRows } from './records.ts'
import { canaryOffer, planRunnableRelease } from './runnable.ts'
import { assertLoadable, stampVersion } from './stamp.ts'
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

/** One diff, from the last release to the files as this one leaves them. */
function showChanges(
  draft: Draft,
  skill: SkillRow,
  last: Release | undefined,
  live: number,
  tree: Tree,
): void {
  const { ctx } = draft
  const changes = changedEntries(survivingAt(ctx, skill, last?.tag ?? live), tree)
  // A release is often made in CI, which keeps what is printed.
  const secrets = new SkillSecrets(ctx, skill.path)
  draft.diffs.push(
    ...changes.map((change) => secrets.hide(diffOfEntries(ctx.snapshots, change), change.path)),
  )
  if (!last) return
  const edits = diffIterations(ctx, skill, last.tag, live)
  draft.notice(edits.length > 0 ? 'release.changesSince' : 'release.unchanged', { tag: last.tag })
  noticeImpactOfFiles(draft, skill, edits)
}

export async function planRelease(draft: Draft, input: ParsedInput<'releases.create'>): Promise<void> {
  const { ctx } = draft
  const { tag, notes, checked } = input
  if (!isVersionTag(tag)) throw new Refusal('error.notAVersion', { tag })
  const skill = await openForChange(draft, input.id)
  const live = releasableIteration(ctx, skill)
  if (checked && checked !== live) throw new Refusal('error.changedSinceCheck', { skill: skill.id })
  const releases = listReleases(ctx, skill)
  const last = releases.at(-1)
  if (last && compareTags(tag, last.tag) <= 0)
    throw new Refusal('error.versionNotHigher', { skill: skill.id, tag, last: last.tag })

  assertLoadable(skill)
  const stamped = stampVersion(draft, skill, tag)
  const iteration = stamped.changesFiles ? live + 1 : live
  draft.summary = message('op.release', { skill: skill.id, tag, iteration })
  showChanges(draft, skill, last, live, stamped.tree)
  planRunnableRelease(draft, skill, releases, { ...input, stamped })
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
