import { fold } from '#shared/fold.ts'
import { Refusal } from '#shared/errors.ts'
import type { Card, CardContent } from '#shared/model/skill.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { cardPath } from '#core/foundation/skill-text/card-paths.ts'
import { renderCard } from '#core/foundation/skill-text/card-text.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { readCards, updateCardIndex } from '#core/services/cards/card-index.ts'
import { mutablePath } from '#core/services/cards/skill-paths.ts'
import { hideSecretsInFields } from './card-secrets.ts'

const MAX_SLUG_CHARACTERS = 50

export function slugOf(title: string): string {
  const words = title
    .normalize()
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, '-')
  return clip(words, MAX_SLUG_CHARACTERS).replaceAll(/^-|-$/g, '') || 'card'
}

function freeSlug(draft: Draft, skill: SkillRow, title: string, named: Set<string>): string {
  return firstFree(
    slugOf(title),
    (each) =>
      named.has(each) ||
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

/** Writes new cards of one skill. `finish` lists them in its index. */
export function cardWriter(draft: Draft, skill: SkillRow) {
  // A card that was named by hand may differ from a new one by case alone.
  const named = new Set(readCards(skill).map(({ slug }) => fold(slug)))
  const written = new Map<string, string>()
  const write = (content: CardContent): { card: Card; text: string } => {
    const card = hideSecretsInFields(draft, content)
    const slug = freeSlug(draft, skill, card.title, named)
    const path = cardPath(slug)
    const text = renderCard(card, isChinese(Object.values(card).join(' ')))
    draft.write(mutablePath(skill, path), text, skill.id)
    if (written.size === 0 && skill.card_count === 0 && !skill.points_to_cards && !skill.pointer_dismissed)
      draft.notice(protectionOf(skill) === 'changed' ? 'notice.pointerLater' : 'notice.pointerProposed', {
        skill: skill.id,
      })
    named.add(slug)
    written.set(path, text)
    return { card: { ...card, slug, path, retired: false, extra: '' }, text }
  }
  const finish = (): void => {
    if (written.size > 0) updateCardIndex(draft, skill, written)
  }
  return { write, finish }
}

export function writeCard(draft: Draft, skill: SkillRow, content: CardContent): Card {
  const writer = cardWriter(draft, skill)
  const { card } = writer.write(content)
  writer.finish()
  return card
}
