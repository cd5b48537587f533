import type { SkillDetail } from '#shared/model/skill.ts'
import type { DraftedCases } from '#shared/model/testing.ts'
import { draftKey, keepDraft, useDrafts } from '../../data/drafts.ts'

/** Kept like any unsaved edit, so that quitting loses neither the edits nor what the model was paid for. */
export const keepDrafted = ({ path }: SkillDetail, drafted: DraftedCases | undefined) =>
  keepDraft(draftKey(path, 'cases'), drafted ? { base: null, text: JSON.stringify(drafted) } : null)

export function useDrafted({ path }: SkillDetail): DraftedCases | undefined {
  const kept = useDrafts((drafts) => drafts[draftKey(path, 'cases')])
  return kept && (JSON.parse(kept.text) as DraftedCases)
}
