import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { flag, parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import { mergeText } from '#core/foundation/skill-text/merge.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertManaged, requireSkill, requireSkills, summaryOf } from '#core/kernel/skills/skills.ts'
import { runningTrials } from '#core/services/candidates/running.ts'
import { annotateSkill, clearProject } from '#core/kernel/records/skill-rows.ts'

/** Says what changed, so that a person can tell one such operation from another in the log. */
function annotationSummary(input: ParsedInput<'skills.annotate'>, skills: SkillRow[]): Message {
  const { addTags = [], removeTags = [], note, category, pinned } = input
  const about = { count: skills.length, skill: skills[0]?.id ?? '' }
  const [only, another] = [
    addTags.length > 0 && message('op.tag', { ...about, tags: addTags.join(', ') }),
    removeTags.length > 0 && message('op.untag', { ...about, tags: removeTags.join(', ') }),
    note !== undefined && message('op.setNote', about),
    category !== undefined && message('op.setCategory', about),
    pinned !== undefined && message(pinned ? 'op.pinSkill' : 'op.unpinSkill', about),
  ].filter((each) => each !== false)
  return only && !another ? only : message('op.annotate', about)
}

export function planAnnotate(draft: Draft, input: ParsedInput<'skills.annotate'>): void {
  const skills = requireSkills(draft.ctx, input.ids)
  draft.summary = annotationSummary(input, skills)
  for (const skill of skills) {
    draft.about(skill)
    const tags = new Set([...parseList(skill.tags), ...(input.addTags ?? [])]).difference(
      new Set(input.removeTags),
    )
    const notes = { base: input.noteBase ?? skill.note, theirs: skill.note }
    annotateSkill(draft, skill, {
      tags: JSON.stringify([...tags].sort()),
      note: input.note === undefined ? undefined : mergeText({ ...notes, mine: input.note }, 'both').merged,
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
