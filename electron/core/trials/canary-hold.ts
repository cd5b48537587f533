import { message, type Message } from '#shared/messages.ts'
import type { Context } from '../context.ts'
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
