import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import type { CardContent } from '#shared/model/skill.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import { renderCard } from '#core/foundation/skill-text/card-text.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { markSettled } from '#core/kernel/records/settled-rows.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { NOT_A_CORRECTION } from '#core/services/usage/troubles.ts'
import { hideSecretsInFields } from '#core/features/editing/card-secrets.ts'
import { planCardWithOccasions, planSkillFromCard } from '#core/features/lessons/card-with-occasions.ts'
import { findSuggestions, requireSuggestion, settledKey, type Suggestion } from './suggestions.ts'

/** Settles each occurrence, so that the lesson stays away for as long as any of their transcripts is there. */
async function settle(draft: Draft, key: string): Promise<Suggestion> {
  assertPerson(draft.ctx)
  const suggestion = requireSuggestion(await findSuggestions(draft.ctx), key)
  for (const occurrence of suggestion.occurrences) markSettled(draft, settledKey(occurrence))
  return suggestion
}

/** Planning a write stores its bytes, so a dry run only shows the card. */
function showCard(draft: Draft, skill: string, content: CardContent): void {
  const card = hideSecretsInFields(draft, content)
  const after = renderCard(card, isChinese(Object.values(card).join(' ')))
  draft.summary = message('op.addCard', { skill, title: card.title })
  draft.diffs.push({ path: skill, status: 'added', before: null, after })
}

export async function planKeep(
  draft: Draft,
  { key, id, card, dryRun }: ParsedInput<'learning.keep'>,
): Promise<void> {
  const { shown, occurrences } = await settle(draft, key)
  const [skill, content] = [id ?? shown.skill, card ?? shown.card]
  const isNew = shown.skillIs === 'new' && skill === shown.skill
  if (isNew) draft.notice('learning.newSkill', { skill })
  if (dryRun) return showCard(draft, isNew ? skill : requireSkill(draft.ctx, skill).id, content)
  const occasions = new Map(
    occurrences.map(({ conversation, at, cwd }) => [conversation, { conversation, at, cwd }]),
  )
  const oldestFirst = [...occasions.values()].reverse()
  if (isNew) planSkillFromCard(draft, { id: skill, purpose: shown.description ?? '' }, content, oldestFirst)
  else await planCardWithOccasions(draft, skill, content, oldestFirst)
}

export async function planDismiss(draft: Draft, { key }: ParsedInput<'learning.dismiss'>): Promise<void> {
  const { shown, occurrences } = await settle(draft, key)
  if (shown.kind === 'correction')
    for (const each of occurrences) markSettled(draft, NOT_A_CORRECTION + each.key)
  draft.summary = message('op.dismissLesson', { skill: shown.skill })
}
