import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { setProtected } from '#core/kernel/records/skill-rows.ts'

const UNPROTECTED_BY_CHOICE = `SELECT 1 FROM sm_operations
  WHERE state = 'done' AND undoes IS NULL AND summary ->> 'code' = 'op.unprotect' AND instr(subjects, ?)`

/** A new skill is mutable while it is one person's draft. Once others rely on it, it is protected as theirs is. */
export function protectShared(draft: Draft, skill: SkillRow): void {
  if (!skill.mutable || skill.kind !== 'library' || draft.ctx.db.get(UNPROTECTED_BY_CHOICE, skill.uid)) return
  draft.about(skill)
  setProtected(draft, skill, true)
  draft.notice('notice.syncProtected', { skill: skill.id })
}
