import { message } from '#shared/messages.ts'
import type { CardContent } from '#shared/model/skill.ts'
import type { NoteRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { writeCard } from '#core/features/editing/cards.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { adoptingIfNeeded } from './adopt-for-cards.ts'
import { newNoteId, projectAround } from './notes.ts'
import { updatePrincipleProposal } from './propose-principle.ts'

/** Adds a card, with a note for each conversation in which its problem came up. They count towards a principle. */
export const planCardWithOccasions = (
  draft: Draft,
  id: string,
  content: CardContent,
  occasions: { conversation: string; at: number; cwd: string | null }[],
): Promise<void> =>
  adoptingIfNeeded(draft, id, openForChange, (skill) => {
    const card = writeCard(draft, skill, content)
    const notes = occasions.map(({ conversation, at, cwd }): NoteRow => ({
      id: newNoteId(),
      skill_uid: skill.uid,
      // Only what the person saw and kept.
      text: card.title,
      at,
      author: 'learn',
      typed: 0,
      conversation,
      project: cwd && projectAround(draft.ctx, cwd),
      card: card.slug,
      not_card: null,
    }))
    for (const note of notes) draft.put('sm_notes', note)
    draft.summary = message('op.addCard', { skill: skill.id, title: card.title })
    updatePrincipleProposal(draft, skill, card, { notes, reworded: true })
  })
