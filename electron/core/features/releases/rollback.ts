import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { requireManaged } from '#core/kernel/skills/skills.ts'
import { servingCanary } from '#core/services/candidates/canary.ts'
import { rollBack } from '#core/features/editing/rollback.ts'
import { endCanary, stopServing } from '#core/features/trials/canary-end.ts'
import { listReleases } from './release.ts'
import { releaseTagged } from './versions.ts'

export async function planRollbackToRelease(
  draft: Draft,
  input: ParsedInput<'releases.rollback'>,
): Promise<void> {
  const { ctx } = draft
  const skill = await refreshSkill(ctx, requireManaged(ctx, input.id))
  const { tag, iteration } = releaseTagged(listReleases(ctx, skill), skill.id, input.tag)
  draft.summary = message('op.rollbackToRelease', { skill: skill.id, tag })

  const canary = servingCanary(ctx, skill)
  if (canary?.state === 'running') endCanary(draft, canary, 'withdrawn')
  if (canary) {
    stopServing(draft, canary)
    draft.notice('canary.servesLive', { skill: skill.id })
  }

  rollBack(draft, skill, { iteration, tag, exact: input.exact })
}
