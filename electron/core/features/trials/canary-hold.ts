import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import type { ManifestEntry } from '#core/foundation/trees/tree.ts'
import { listIterations, survivingAt } from '#core/kernel/history/iterations.ts'
import { releaseOf, servingCanary } from '#core/services/candidates/canary.ts'
import { isCardFile } from '#core/features/merging/card-list.ts'

/** Why the skill's code must not leave this machine: its folder holds a canary that is running or was withdrawn. */
export function canaryHold(ctx: Context, skill: Pick<SkillRow, 'uid' | 'id'>): Message | undefined {
  const canary = servingCanary(ctx, skill)
  return (
    canary &&
    message(canary.state === 'running' ? 'canary.holdRunning' : 'canary.holdWithdrawn', {
      skill: skill.id,
      tag: releaseOf(canary, 'candidate').tag,
      old: releaseOf(canary, 'current').tag,
    })
  )
}

/** True if `files` are the canary's release, apart from cards: it was synced before it was released. */
export function holdsCanary(ctx: Context, skill: SkillRow, files: ManifestEntry[]): boolean {
  const canary = servingCanary(ctx, skill)
  const release =
    canary &&
    ctx.db.get<{ iteration: number }>(
      'SELECT iteration FROM sm_releases WHERE skill_uid = ? AND tag = ?',
      skill.uid,
      releaseOf(canary, 'candidate').tag,
    )
  if (!release) return false
  // What was synced lacks the version, if the release wrote that.
  const own = listIterations(ctx, skill.uid).find(({ iteration }) => iteration === release.iteration)
  const iterations = [
    release.iteration,
    ...(own?.summary.code === 'op.releaseCanary' ? [release.iteration - 1] : []),
  ]
  return iterations.some((iteration) =>
    changedEntries(survivingAt(ctx, skill, iteration), files).every(({ path }) => isCardFile(path)),
  )
}
