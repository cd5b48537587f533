import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Card } from '#shared/model/skill.ts'
import { callerOf } from '#core/foundation/clients/caller.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type NoteRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import { isFolder, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertPresent, requireManaged } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { hideSecrets } from '#core/features/editing/card-secrets.ts'
import { requireCard } from '#core/features/editing/cards.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { adoptingIfNeeded } from './adopt-for-cards.ts'
import { countOccasions, latestWordings, notesOfCard, requireNote, toNote } from './note-rows.ts'
import { oneLine } from './prefill.ts'
import { principlesIn } from './principle-text.ts'
import { entryText, updatePrincipleProposal } from './propose-principle.ts'
import { repositoryAround } from '../../foundation/git/worktrees.ts'
import { cardFinder } from './same-problem.ts'

const NOTE_ID_LENGTH = 10

export const newNoteId = (): string => newUid().slice(0, NOTE_ID_LENGTH)

export function projectAround(ctx: Context, folder: string): string | null {
  const project = repositoryAround(realPath(folder)) ?? realPath(folder)
  return project === realPath(ctx.paths.home) ? null : project
}

function projectAt(ctx: Context, typed: string | undefined): string | null {
  if (typed === undefined) return null
  const path = expandPath(ctx.paths.home, typed)
  if (!isFolder(path)) throw new Refusal('error.notAFolder', { path })
  return projectAround(ctx, path)
}

export function requireLiveCard(skill: SkillRow, slug: string): Card {
  const card = requireCard(skill, slug)
  if (card.retired) throw new Refusal('lessons.retired', { skill: skill.id, card: card.slug })
  return card
}

/** The card's stored notes, except this one. */
const othersOf = (draft: Draft, skill: SkillRow, card: Card, note: NoteRow): NoteRow[] =>
  notesOfCard(draft.ctx, skill, card).filter((each) => each.id !== note.id)

function attach(draft: Draft, skill: SkillRow, card: Card, note: NoteRow): void {
  const notes = [...othersOf(draft, skill, card, note), note]
  const count = countOccasions(notes.map((row) => toNote(skill, row)))
  draft.about(skill)
  draft.notice('lessons.attached', { title: card.title, count, note: note.id })
  updatePrincipleProposal(draft, skill, card, { notes })
}

function detach(draft: Draft, skill: SkillRow, note: NoteRow): void {
  const card = readCards(skill).find(({ slug }) => slug === note.card)
  if (!card) return
  draft.about(skill)
  updatePrincipleProposal(draft, skill, card, { notes: othersOf(draft, skill, card, note) })
}

function addNote(draft: Draft, skill: SkillRow, input: ParsedInput<'notes.add'>): void {
  const { ctx } = draft
  const { typed, conversation, author } = callerOf(ctx, input)
  const note: NoteRow = {
    id: newNoteId(),
    skill_uid: skill.uid,
    text: oneLine(hideSecrets(draft, input.text)),
    at: ctx.now(),
    author,
    typed: flag(typed),
    conversation,
    project: projectAt(ctx, input.project),
    card: null,
    not_card: null,
  }
  if (!note.text) throw new Refusal('error.badInput', { field: 'text', cause: 'it is blank' })
  const cards = readCards(skill)
  const card = cardFinder(cards, latestWordings(ctx, skill))(note)
  draft.summary = message('op.addNote', { skill: skill.id })
  draft.put('sm_notes', { ...note, card: card?.slug ?? null })
  if (card) attach(draft, skill, card, note)
  else draft.notice('lessons.waiting', { skill: skill.id })
  if (!typed && conversation === null) draft.notice('lessons.noConversation')
}

export const planAddNote = (draft: Draft, input: ParsedInput<'notes.add'>): Promise<void> =>
  adoptingIfNeeded(
    draft,
    input.id,
    ({ ctx }, id) => assertPresent(requireManaged(ctx, id)),
    (skill) => addNote(draft, skill, input),
  )

export function planRemoveNote(draft: Draft, input: ParsedInput<'notes.remove'>): void {
  const { note, skill } = requireNote(draft, input.note)
  draft.summary = message('op.removeNote', { skill: skill.id })
  draft.delete('sm_notes', note)
  detach(draft, skill, note)
}

export function planMarkNote(draft: Draft, input: ParsedInput<'notes.mark'>): void {
  const { note, skill } = requireNote(draft, input.note)
  const card = input.slug === null ? undefined : requireLiveCard(skill, input.slug)
  draft.summary = card
    ? message('op.markNote', { skill: skill.id, title: card.title })
    : message('op.unmarkNote', { skill: skill.id })
  if (note.card === (card?.slug ?? null)) return
  draft.update('sm_notes', note, { card: card?.slug ?? null, not_card: note.card })
  detach(draft, skill, note)
  if (card) attach(draft, skill, card, note)
}

export async function planContradict(draft: Draft, input: ParsedInput<'cards.contradict'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const card = requireLiveCard(skill, input.slug)
  const principles = principlesIn(entryText(draft, skill))
  const principle = principles[input.principle - 1]
  if (!principle)
    throw new Refusal('lessons.noSuchPrinciple', {
      skill: skill.id,
      principle: input.principle,
      total: principles.length,
    })
  draft.summary = message('op.contradict', { skill: skill.id, title: card.title, principle: input.principle })
  updatePrincipleProposal(draft, skill, card, { contradicts: principle.text, marked: true })
}

export async function planPromote(draft: Draft, input: ParsedInput<'cards.promote'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const card = requireLiveCard(skill, input.slug)
  draft.summary = message('op.promoteCard', { skill: skill.id, title: card.title })
  updatePrincipleProposal(draft, skill, card, { asked: true })
}
