import type { NoteRow, SkillRecord } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

/** Moves a skill's notes to the skill that replaces it. `slugs` says what its cards are called there. */
export function handOverNotes(
  draft: Draft,
  from: SkillRecord,
  heir: SkillRecord,
  slugs: Map<string, string>,
): void {
  const renamed = (slug: string | null): string | null => slugs.get(slug ?? '') ?? null
  for (const { id, card, not_card } of draft.ctx.db.all<NoteRow>(
    'SELECT * FROM sm_notes WHERE skill_uid = ?',
    from.uid,
  ))
    draft.update(
      'sm_notes',
      { id },
      { skill_uid: heir.uid, card: renamed(card), not_card: renamed(not_card) },
    )
}
