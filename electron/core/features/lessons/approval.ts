import type { LessonEvidence } from '#shared/model/lessons.ts'
import { withoutListMarker } from '#shared/principles.ts'
import { dayOf } from '#core/foundation/base/days.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { writeCard } from '#core/features/editing/cards.ts'
import { oneLine, titleOf } from './prefill.ts'
import { principlesIn } from './principle-text.ts'

function keepAsCard(draft: Draft, skill: SkillRow, before: string, principle: string): void {
  const place = principlesIn(before).find(({ text }) => text === principle)
  const lines = place ? before.split('\n').slice(place.first, place.last + 1) : [principle]
  const chinese = isChinese(principle)
  const day = dayOf(draft.ctx.now())
  const { title } = writeCard(draft, skill, {
    title: titleOf(principle),
    scenario: '',
    problem: '',
    rootCause: '',
    solution: withoutListMarker(lines.join('\n')),
    antiPattern: '',
    source: chinese ? `${day} 之前是 SKILL.md 中的一条原则` : `A principle of SKILL.md until ${day}`,
  })
  draft.notice('lessons.demoted', { title })
}

/** Call it once the approved text has been written to the draft. Returns the evidence, worded as approved. */
export function onLessonApproved(
  draft: Draft,
  skill: SkillRow,
  evidence: LessonEvidence,
  before: string,
  approvedText: string,
): LessonEvidence {
  const [demoted] = evidence.room?.action === 'demote' ? evidence.room.principles : []
  if (demoted && !principlesIn(approvedText).some(({ text }) => oneLine(text).includes(oneLine(demoted))))
    keepAsCard(draft, skill, before, demoted)

  const older = new Set(principlesIn(before).map(({ text }) => text))
  const [added, ...more] = principlesIn(approvedText).filter(({ text }) => !older.has(text))
  return added && more.length === 0 ? { ...evidence, wording: added.text } : evidence
}
