// When a card was written, and when it was last reworded.
import { hash } from 'node:crypto'
import { join } from 'node:path'
import { CARD_FIELDS, type Card } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { loadManifest } from '#core/kernel/history/iterations.ts'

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
