import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { recorded, type CardDraft } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { cardWriter } from '#core/features/editing/cards.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { notesOf, requireNote } from './note-rows.ts'
import { requireLiveCard } from './notes.ts'
import { updatePrincipleProposal } from './propose-principle.ts'

function saveInto(draft: Draft, skill: SkillRow, drafts: CardDraft[]): void {
  const cards = readCards(skill)
  const live = new Map(cards.filter(({ retired }) => !retired).map((card) => [card.slug, card]))
  const notes = new Map(notesOf(draft.ctx, skill, cards).map((note) => [note.id, note]))
  const writer = cardWriter(draft, skill)
  const touchedCards = new Map<string, CardDraft & { card: Card }>()

  for (const each of drafts) {
    const { into } = each
    const { card, text } =
      typeof into === 'string'
        ? { card: live.get(into) ?? requireLiveCard(skill, into), text: null }
        : writer.write(into)
    for (const id of each.notes) {
      const { note: stored } = requireNote(draft, id)
      const note = notes.get(id)
      if (note?.card !== null) throw new Refusal('lessons.notWaiting', { note: id, skill: skill.id })
      note.card = card.slug
      draft.update('sm_notes', stored, { card: card.slug })
    }
    touchedCards.set(card.slug, { ...each, card })
    if (text === null) {
      draft.notice('lessons.joined', { title: card.title, count: each.notes.length })
      continue
    }
    draft.diffs.push({ path: `${skill.id}/${card.path}`, status: 'added', before: null, after: text })
    if (!recorded(card.solution)) draft.notice('cards.noSolution', { skill: skill.id, card: card.slug })
  }
  writer.finish()
  const notesByCard = Map.groupBy(notes.values(), ({ card }) => card)
  for (const { card, principle, contradicts, room } of touchedCards.values()) {
    const own = notesByCard.get(card.slug) ?? []
    updatePrincipleProposal(draft, skill, card, { notes: own, wording: principle, contradicts, advice: room })
  }
}

export async function planSaveLessons(draft: Draft, { drafts }: ParsedInput<'lessons.save'>): Promise<void> {
  draft.summary = message('op.distill', { count: drafts.flatMap(({ notes }) => notes).length })
  for (const [id, own] of Map.groupBy(drafts, ({ skill }) => requireSkill(draft.ctx, skill).id))
    saveInto(draft, await openForChange(draft, id), own)
}
