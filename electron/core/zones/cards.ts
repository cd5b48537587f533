import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { CARD_FIELDS, type Card, type CardContent } from '#shared/model/skill.ts'
import { clip, decodeText } from '../disk/text.ts'
import { principleOf } from '../lessons/prefill.ts'
import { noticeCardLeaving, weighCard } from '../lessons/strikes.ts'
import { firstFree } from '../library/names.ts'
import type { Draft } from '../operations/draft.ts'
import type { SkillRow } from '../storage/rows.ts'
import { readCards, updateCardIndex } from './card-index.ts'
import { cardPath } from './card-paths.ts'
import { fieldsFitToKeep } from './card-secrets.ts'
import { editCard, parseCard, renderCard } from './card-text.ts'
import { isChinese } from './dating.ts'
import { openForChange, textOf } from './immutable.ts'
import { inMannerOf, withLineFeeds } from './line-endings.ts'
import { assertUnchanged } from './merge.ts'
import { mutablePath } from './skill-paths.ts'

const MAX_SLUG_CHARACTERS = 50

function freeSlug(draft: Draft, skill: SkillRow, title: string): string {
  const words = title
    .normalize()
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, '-')
  const slug = clip(words, MAX_SLUG_CHARACTERS).replaceAll(/^-|-$/g, '') || 'card'
  return firstFree(slug, (each) =>
    [false, true].some((retired) => !draft.isVacant(mutablePath(skill, cardPath(each, retired)))),
  )
}

/** By slug, file name or title. Where a live and a retired card share one, `preferRetired` decides. */
export function requireCard(skill: SkillRow, typed: string, preferRetired = false): Card {
  const slug = typed.normalize().replace(/^(?:.*\/)?lesson-(.*?)(?:\.md)?$/, '$1')
  const cards = readCards(skill).sort(
    (a, b) => Number(b.retired === preferRetired) - Number(a.retired === preferRetired),
  )
  const card =
    [typed, slug].map((each) => cards.find((one) => one.slug.normalize() === each)).find(Boolean) ??
    cards.find(({ title }) => title === typed)
  if (!card) throw new Refusal('error.noSuchCard', { card: typed, skill: skill.id })
  return card
}

/** `pending` holds the cards that this operation has written so far, and gains this one. */
export function writeCard(
  draft: Draft,
  skill: SkillRow,
  content: CardContent,
  pending = new Map<string, string>(),
): Card {
  const card = fieldsFitToKeep(draft, content)
  const slug = freeSlug(draft, skill, card.title)
  const path = cardPath(slug)
  const text = renderCard(card, isChinese(Object.values(card).join(' ')))
  draft.write(mutablePath(skill, path), text, skill.id)
  if (pending.size === 0 && skill.card_count === 0 && !skill.points_to_cards && !skill.pointer_dismissed)
    draft.notice('notice.pointerProposed', { skill: skill.id })
  updateCardIndex(draft, skill, pending.set(path, text))
  return { ...card, slug, path, retired: false, extra: '' }
}

export async function planAddCard(draft: Draft, input: ParsedInput<'cards.add'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const card = writeCard(draft, skill, input.card)
  draft.summary = message('op.addCard', { skill: skill.id, title: card.title })
  weighCard(draft, skill, card, { reworded: true })
}

export async function planEditCard(draft: Draft, input: ParsedInput<'cards.edit'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const card = requireCard(skill, input.slug)
  const path = mutablePath(skill, card.path)
  const changes = { ...input.card }
  for (const field of ['title', ...CARD_FIELDS] as const) {
    const [base, value] = [input.base?.[field], changes[field]]
    if (value === undefined) continue
    // A field that the person left alone must not take back someone else's edit to it.
    if (value === base) delete changes[field]
    else assertUnchanged(path, base, card[field], value)
  }

  const bytes = draft.read(path)
  const before = withLineFeeds(textOf(bytes, path))
  const kept = fieldsFitToKeep(draft, changes)
  const text = editCard(before, kept, isChinese(before))
  draft.summary = message('op.editCard', { skill: skill.id, title: kept.title ?? card.title })
  if (text === before) return
  draft.write(path, inMannerOf(bytes, text), skill.id)
  updateCardIndex(draft, skill, new Map([[card.path, text]]))
  const edited = { ...card, ...parseCard(text), title: kept.title ?? card.title }
  weighCard(draft, skill, edited, { reworded: principleOf(edited) !== principleOf(card) })
}

/** A retired card leaves the index and moves to `references/retired/`, from where it can come back. */
export async function planRetireCard(draft: Draft, input: ParsedInput<'cards.retire'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const card = requireCard(skill, input.slug, !input.retired)
  draft.summary = message(input.retired ? 'op.retireCard' : 'op.reviveCard', {
    skill: skill.id,
    title: card.title,
  })
  if (card.retired === input.retired) return

  const isTaken = (slug: string): boolean =>
    !draft.isVacant(mutablePath(skill, cardPath(slug, input.retired)))
  const slug = firstFree(card.slug, isTaken)
  const to = cardPath(slug, input.retired)
  const from = mutablePath(skill, card.path)
  const text = decodeText(draft.read(from) ?? new Uint8Array())
  draft.move(from, mutablePath(skill, to), skill.id)
  updateCardIndex(
    draft,
    skill,
    new Map([
      [card.path, null],
      [to, text],
    ]),
  )
  if (input.retired) noticeCardLeaving(draft, skill, card)
  else weighCard(draft, skill, { ...card, slug, retired: false })
}
