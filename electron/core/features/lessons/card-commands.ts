import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import { CARD_FIELDS } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { cardPath } from '#core/foundation/skill-text/card-paths.ts'
import { editCard, parseCard } from '#core/foundation/skill-text/card-text.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { encodeLike, withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { assertUnchanged } from '#core/foundation/skill-text/merge.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { mutablePath } from '#core/services/cards/skill-paths.ts'
import { hideSecretsInFields } from '#core/features/editing/card-secrets.ts'
import { requireCard, writeCard } from '#core/features/editing/cards.ts'
import { openForChange, requireText } from '#core/features/editing/immutable.ts'
import { adoptingIfNeeded } from './adopt-for-cards.ts'
import { principleOf } from './prefill.ts'
import { noticeProposalWithdrawn, updatePrincipleProposal } from './propose-principle.ts'

function addCard(draft: Draft, skill: SkillRow, input: ParsedInput<'cards.add'>): void {
  const card = writeCard(draft, skill, input.card)
  draft.summary = message('op.addCard', { skill: skill.id, title: card.title })
  updatePrincipleProposal(draft, skill, card, { reworded: true })
}

function changeCard(draft: Draft, skill: SkillRow, input: ParsedInput<'cards.edit'>): void {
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
  const before = withLineFeeds(requireText(bytes, path))
  const kept = hideSecretsInFields(draft, changes)
  const text = editCard(before, kept, isChinese(before))
  draft.summary = message('op.editCard', { skill: skill.id, title: kept.title ?? card.title })
  if (text === before) return
  draft.write(path, encodeLike(bytes, text), skill.id)
  updateCardIndex(draft, skill, new Map([[card.path, text]]))
  const edited = { ...card, ...parseCard(text), title: kept.title ?? card.title }
  updatePrincipleProposal(draft, skill, edited, { reworded: principleOf(edited) !== principleOf(card) })
}

/** A retired card leaves the index and moves to `references/retired/`, from where it can come back. */
function retireCard(draft: Draft, skill: SkillRow, input: ParsedInput<'cards.retire'>): void {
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
  updateCardIndex(draft, skill, new Map<string, string | null>().set(card.path, null).set(to, text))
  if (input.retired) noticeProposalWithdrawn(draft, skill, card)
  else updatePrincipleProposal(draft, skill, { ...card, slug, retired: false })
}

export const planAddCard = (draft: Draft, input: ParsedInput<'cards.add'>): Promise<void> =>
  adoptingIfNeeded(draft, input.id, openForChange, (skill) => addCard(draft, skill, input))

export const planEditCard = (draft: Draft, input: ParsedInput<'cards.edit'>): Promise<void> =>
  adoptingIfNeeded(draft, input.id, openForChange, (skill) => changeCard(draft, skill, input))

export const planRetireCard = (draft: Draft, input: ParsedInput<'cards.retire'>): Promise<void> =>
  adoptingIfNeeded(draft, input.id, openForChange, (skill) => retireCard(draft, skill, input))
