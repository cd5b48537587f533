import type { Draft } from '../operations/draft.ts'
import type { SkillRow } from '../storage/rows.ts'

/** A link shows what was received at once, but a copy does not. */
export function noticeCopies(draft: Draft, skill: SkillRow): void {
  if (draft.ctx.db.get("SELECT 1 FROM sm_placements WHERE skill_uid = ? AND mode = 'copy'", skill.uid))
    draft.notice('notice.copiesBehind', { skill: skill.id })
}
