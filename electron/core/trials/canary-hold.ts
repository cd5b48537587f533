import { message, type Message } from '#shared/messages.ts'
import type { Context } from '../context.ts'
import type { ManifestEntry } from '../disk/tree.ts'
import { changedEntries } from '../history/diff.ts'
import { survivingAt } from '../history/iterations.ts'
import { isCardFile } from '../merge/card-list.ts'
import { releaseOf, servingCanary } from '../runnable/health/canary.ts'
import type { SkillRow } from '../storage/rows.ts'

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
  return (
    release !== undefined &&
    changedEntries(survivingAt(ctx, skill, release.iteration), files).every(({ path }) => isCardFile(path))
  )
}
