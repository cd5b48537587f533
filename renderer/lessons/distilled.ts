import type { CardDraft, Distilled } from '#shared/model/lessons.ts'
import type { CardContent, SkillDetail } from '#shared/model/skill.ts'
import { draftKey, keepDraft, useDrafts } from '../data/drafts.ts'
import { activityIn } from '../skill/activity.ts'

export interface EditedDraft extends CardDraft {
  /** The new card as it was written, while an existing one is chosen instead. */
  setAside?: CardContent
}

export const distilling = activityIn<'distill'>('cards')

export const distilledKey = ({ path }: SkillDetail) => draftKey(path, 'distilled')

/** Kept like any unsaved edit, so that quitting loses neither the edits nor what the model was paid for. */
export const keepDistilled = (skill: SkillDetail, distilled: Distilled) =>
  keepDraft(
    distilledKey(skill),
    distilled.drafts.length > 0 ? { base: null, text: JSON.stringify(distilled) } : null,
  )

export function readDistilled(skill: SkillDetail, drafts = useDrafts.getState()): Distilled | undefined {
  const kept = drafts[distilledKey(skill)]
  return kept && (JSON.parse(kept.text) as Distilled)
}
