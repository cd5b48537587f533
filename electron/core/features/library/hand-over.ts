import { flag, parseList, type SkillRecord } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { annotateSkill } from '#core/kernel/records/skill-rows.ts'

/** Adds a skill's tags, pin, note, category and ratings to those of the skill that replaces it. */
export function handOverAnnotations(draft: Draft, from: SkillRecord, heir: SkillRecord): void {
  annotateSkill(draft, heir, {
    tags: JSON.stringify([...new Set([...parseList(heir.tags), ...parseList(from.tags)])].sort()),
    pinned: flag(heir.pinned === 1 || from.pinned === 1),
    note: [...new Set([heir.note, from.note])].filter(Boolean).join('\n\n'),
    category_override: heir.category_override ?? from.category_override,
  })
  for (const rating of draft.ctx.db.all<{ id: string }>(
    'SELECT id FROM sm_ratings WHERE skill_uid = ?',
    from.uid,
  ))
    draft.update('sm_ratings', rating, { skill_uid: heir.uid })
}
