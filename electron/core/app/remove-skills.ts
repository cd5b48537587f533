import type { Draft } from '#core/kernel/journal/draft.ts'
import { requireSkills } from '#core/kernel/skills/skills.ts'
import { planRemove } from '#core/features/library/trash.ts'
import { noticeSharedRemoval } from '#core/features/sync/sharing.ts'

/** Removes skills, and says which of the removals will reach the team. */
export async function planRemoveSkills(draft: Draft, input: { ids: string[] }): Promise<void> {
  await planRemove(draft, input)
  noticeSharedRemoval(draft, requireSkills(draft.ctx, input.ids))
}
