// A lesson's proposal is a principle and its card, not a patch. It is worked out when it is read, so that it follows
// every kind of change: an outside edit, an update, a sync, a rollback or an undo.
import type { LessonEvidence } from '#shared/model/lessons.ts'
import type { ProposalRow, SkillRow } from '#core/foundation/db/rows.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { comparable } from '#core/features/editing/immutable.ts'
import { evidenceOf } from '#core/features/editing/proposal-rows.ts'
import { principlesIn, withPrinciple } from './principle-text.ts'

export function lessonOf(row: ProposalRow): LessonEvidence | undefined {
  const evidence = evidenceOf(row)
  return evidence && evidence.kind !== 'candidate' ? evidence : undefined
}

/** True while the card behind a proposal is retired or gone. */
export function lacksCard(row: ProposalRow, skill: SkillRow): boolean {
  const card = lessonOf(row)?.card
  return !!card && !readCards(skill).some(({ slug, retired }) => slug === card.slug && !retired)
}

/** A lesson's proposal with its principle placed in SKILL.md as that is now. Any other is returned as it is. */
export function placedIn(current: string, row: ProposalRow): ProposalRow {
  const lesson = lessonOf(row)
  const base = comparable(current)
  if (!lesson?.wording || !base || base === row.base) return row
  const withRoom = (room: LessonEvidence['room']): string => JSON.stringify({ ...lesson, room })
  if (principlesIn(base).some(({ text }) => text === lesson.wording))
    return { ...row, text: base, evidence: withRoom(null) }
  const edit = withPrinciple(base, lesson.wording, lesson.contradicts, lesson.advice)
  return edit ? { ...row, base, text: edit.text, evidence: withRoom(edit.room) } : row
}
