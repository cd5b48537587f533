import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { flag, parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import { mergeText } from '#core/foundation/skill-text/merge.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertManaged, requireSkill, requireSkills, summaryOf } from '#core/kernel/skills/skills.ts'
import { runningTrials } from '#core/services/candidates/running.ts'
import { annotateSkill, clearProject } from '#core/kernel/records/skill-rows.ts'

export function planAnnotate(draft: Draft, input: ParsedInput<'skills.annotate'>): void {
  const skills = requireSkills(draft.ctx, input.ids)
  const tagsOf = (skill: SkillRow): string[] =>
    [
      ...new Set([...parseList(skill.tags), ...(input.addTags ?? [])]).difference(new Set(input.removeTags)),
    ].sort()
  draft.summary = summaryOf('op.annotate', skills)
  for (const skill of skills) {
    draft.about(skill)
    annotateSkill(draft, skill, {
      tags: JSON.stringify(tagsOf(skill)),
      note:
        input.note === undefined
          ? undefined
          : mergeText({ base: input.noteBase ?? skill.note, mine: input.note, theirs: skill.note }, 'both')
              .merged,
      category_override: input.category,
      pinned: input.pinned === undefined ? undefined : flag(input.pinned),
    })
  }
}

export function planPromote(draft: Draft, input: ParsedInput<'skills.promote'>): void {
  const skills = requireSkills(draft.ctx, input.ids).map(assertManaged)
  draft.summary = summaryOf('op.promote', skills)
  for (const skill of skills) {
    draft.about(skill)
    clearProject(draft, skill)
  }
}

export function planRate(draft: Draft, input: ParsedInput<'skills.rate'>): void {
  const skill = requireSkill(draft.ctx, input.id)
  const good = input.rating === 'good'
  const version = input.version ?? null
  if (version && !runningTrials(draft.ctx).some(({ skill_uid }) => skill_uid === skill.uid))
    throw new Refusal('error.noTrial', { skill: skill.id })
  draft.summary = summaryOf(good ? 'op.rateGood' : 'op.rateBad', [skill])
  draft.about(skill)
  draft.put('sm_ratings', {
    id: newUid(),
    skill_uid: skill.uid,
    good: flag(good),
    at: draft.ctx.now(),
    version,
  })
}
