// When a card was written, last reworded, and retired.
import { hash } from 'node:crypto'
import { join } from 'node:path'
import { CARD_FIELDS, type Card } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { loadManifest, survivingManifest } from '#core/kernel/history/iterations.ts'

export interface CardDates {
  /** Changes with what the card says. */
  wording: string
  written_at: number
  reworded_at: number | null
  /** Stands for the uses of the skill as they were when all had been checked against this wording. */
  counted: string | null
}

export const shortHash = (text: string): string => hash('sha1', text).slice(0, 12)

const wordingOf = (card: Card): string =>
  shortHash(
    [card.title, card.extra, ...CARD_FIELDS.flatMap((field) => (field === 'source' ? [] : card[field]))].join(
      '\n',
    ),
  )

export const storedDates = ({ db }: Context, uid: string, slug: string): CardDates | undefined =>
  db.get('SELECT * FROM sm_card_dates WHERE skill_uid = ? AND slug = ?', uid, slug)

function firstIterationAt(ctx: Context, uid: string, card: Card): number | undefined {
  const sql = 'SELECT at, manifest FROM sm_iterations WHERE skill_uid = ? ORDER BY iteration'
  return ctx.db
    .all<{ at: number; manifest: string }>(sql, uid)
    .find(
      ({ manifest }) =>
        ctx.snapshots.has(manifest) && loadManifest(ctx, manifest).some(({ path }) => path === card.path),
    )?.at
}

/** Makes a function that tells whether a card of this skill was retired at some time. */
export function retirementsOf(ctx: Context, uid: string): (slug: string, at: number) => boolean {
  const sql = 'SELECT at, manifest FROM sm_iterations WHERE skill_uid = ? ORDER BY iteration'
  const iterations = ctx.db.all<{ at: number; manifest: string }>(sql, uid)
  const cardsIn = new Map<string, { slug: string; retired: boolean }[]>()
  return (slug, at) => {
    const manifest = iterations.findLast((each) => each.at <= at)?.manifest
    if (manifest === undefined) return false
    const cards =
      cardsIn.get(manifest) ?? survivingManifest(ctx, manifest).flatMap(({ path }) => cardAt(path) ?? [])
    cardsIn.set(manifest, cards)
    const own = cards.filter((card) => card.slug === slug)
    return own.length > 0 && own.every(({ retired }) => retired)
  }
}

/** Notes a card that is new or reworded. */
export function dateCard(ctx: Context, skill: SkillRow, card: Card): Pick<CardDates, 'wording' | 'counted'> {
  const [wording, before] = [wordingOf(card), storedDates(ctx, skill.uid, card.slug)]
  if (before?.wording === wording) return before
  // A card that was written outside is older than the iteration that noticed it.
  const savedAt = Math.min(ctx.now(), Math.floor(targetAt(join(skill.path, card.path))?.mtimeMs ?? Infinity))
  const writtenAt = before?.written_at ?? Math.min(savedAt, firstIterationAt(ctx, skill.uid, card) ?? savedAt)
  const sql = 'INSERT OR REPLACE INTO sm_card_dates VALUES (?, ?, ?, ?, ?, NULL)'
  ctx.db.run(sql, skill.uid, card.slug, wording, writtenAt, before ? Math.max(writtenAt, savedAt) : null)
  return { wording, counted: null }
}
