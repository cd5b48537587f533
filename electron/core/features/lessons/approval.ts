import { NOT_RECORDED, type LessonEvidence } from '#shared/model/lessons.ts'
import { withoutListMarker } from '#shared/principles.ts'
import { dayOf } from '#core/foundation/base/days.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { writeCard } from '#core/features/editing/cards.ts'
import { keptEntry } from '#core/features/editing/immutable.ts'
import { oneLine, titleOf } from './prefill.ts'
import { principlesIn } from './principle-text.ts'

function keepAsCard(draft: Draft, skill: SkillRow, principle: string): void {
  const before = withLineFeeds(decodeText(keptEntry(draft.ctx, skill.entry_hash) ?? new Uint8Array()))
  const place = principlesIn(before).find(({ text }) => text === principle)
  const whole =
    place &&
    before
      .split('\n')
      .slice(place.first, place.last + 1)
      .join('\n')
  const chinese = isChinese(principle)
  const unknown = NOT_RECORDED[chinese ? 'zh' : 'en']
  const day = dayOf(draft.ctx.now())
  const { title } = writeCard(draft, skill, {
    title: titleOf(principle),
    scenario: unknown,
    problem: unknown,
    rootCause: unknown,
    solution: withoutListMarker(whole ?? principle),
    antiPattern: unknown,
    source: chinese ? `${day} 之前是 SKILL.md 中的一条原则` : `A principle of SKILL.md until ${day}`,
  })
  draft.notice('lessons.demoted', { title })
}

/** Call it once the approved text has been written to the draft. Returns the evidence, worded as approved. */
export function onLessonApproved(
  draft: Draft,
  skill: SkillRow,
  evidence: LessonEvidence,
  { before, after: approvedText }: { before: string; after: string },
): LessonEvidence {
  const [demoted] = evidence.room?.action === 'demote' ? evidence.room.principles : []
  if (demoted && !principlesIn(approvedText).some(({ text }) => oneLine(text).includes(oneLine(demoted))))
    keepAsCard(draft, skill, demoted)

  const older = new Set(principlesIn(before).map(({ text }) => text))
  const [added, ...more] = principlesIn(approvedText).filter(({ text }) => !older.has(text))
  return added && more.length === 0 ? { ...evidence, wording: added.text } : evidence
}
