import type { ParsedInput } from '#shared/commands/index.ts'
import { message } from '#shared/messages.ts'
import type { ReviewItem } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { parseCard } from '#core/foundation/skill-text/card-text.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { markSettled } from '#core/kernel/records/settled-rows.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { mutablePath } from '#core/services/cards/skill-paths.ts'
import { noticeLeftoverCards, noticeLostCards, type CardFile } from './card-losses.ts'
import { openForChange } from './immutable.ts'

interface Offer extends CardFile {
  uid: string
  id: string
  /** The key in `sm_settled` that dismisses it. */
  dismissal: string
}

function offers(ctx: Context): Offer[] {
  noticeLostCards(ctx)
  return ctx.db.all(`
    SELECT uid, id, lost.path, hash, 'card:' || uid || ':' || hash AS dismissal
    FROM sm_lost_cards AS lost CROSS JOIN sm_skills ON uid = skill_uid
    WHERE kind IN ('library', 'linked') AND NOT missing AND dismissal NOT IN (SELECT key FROM sm_settled)
    ORDER BY id, lost.path`)
}

const requireText = (ctx: Context, { hash }: CardFile): string => decodeText(ctx.snapshots.get(hash))

export const countLostCards = (ctx: Context): number => new Set(offers(ctx).map(({ uid }) => uid)).size

/** The skill's cards that Review offers to bring back. */
export const lostCardPaths = (ctx: Context, uid: string): string[] =>
  offers(ctx).flatMap((offer) => (offer.uid === uid ? offer.path : []))

export function listLostCards(ctx: Context): ReviewItem[] {
  return [...Map.groupBy(offers(ctx), ({ id }) => id)].map(([skill, cards]) => ({
    kind: 'lost-cards',
    skill,
    titles: cards.map((card) => parseCard(withLineFeeds(requireText(ctx, card))).title || card.path),
  }))
}

export async function planRecoverCards(draft: Draft, input: ParsedInput<'cards.recover'>): Promise<void> {
  const { ctx } = draft
  const skill = await openForChange(draft, input.id)
  noticeLeftoverCards(ctx)
  const cards = offers(ctx).filter(({ uid }) => uid === skill.uid)
  draft.summary = message(input.restore ? 'op.recoverCards' : 'op.dismissLostCards', { skill: skill.id })
  if (!input.restore) for (const { dismissal } of cards) markSettled(draft, dismissal)
  if (!input.restore || cards.length === 0) return

  for (const { path, hash } of cards) draft.write(mutablePath(skill, path), ctx.snapshots.get(hash), skill.id)
  updateCardIndex(draft, skill, new Map(cards.map((card) => [card.path, requireText(ctx, card)])))
}
