import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

/** Counts the uses of `replaced` for another skill, including uses that are read later. No event changes, so an undo is exact. */
export function handOverUses(draft: Draft, { uid, id, link_name, name }: SkillRow, heir: string): void {
  draft.put('sm_replaced', { uid, id, link_name, name, skill_uid: heir })
}
