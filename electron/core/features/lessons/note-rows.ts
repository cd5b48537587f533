import { Refusal } from '#shared/errors.ts'
import type { Lessons, Note } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { NoteRow, SkillRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { requireSkill, skillByUid } from '#core/kernel/skills/skills.ts'
import { readCards } from '#core/services/cards/card-index.ts'

/** Oldest first. A note whose card is gone, as after a rollback, waits to be distilled again. */
export function notesOf(ctx: Context, skill: SkillRow, cards: Card[]): NoteRow[] {
  const slugs = new Set<string | null>(cards.map(({ slug }) => slug))
  return ctx.db
    .all<NoteRow>('SELECT * FROM sm_notes WHERE skill_uid = ? ORDER BY at, rowid', skill.uid)
    .map((row) => (slugs.has(row.card) ? row : { ...row, card: null }))
}

/** Oldest first. */
export const notesOfCard = (ctx: Context, skill: SkillRow, { slug }: Card): NoteRow[] =>
  ctx.db.all('SELECT * FROM sm_notes WHERE skill_uid = ? AND card = ? ORDER BY at, rowid', skill.uid, slug)

/** A new note that is like none of these waits for distilling, which compares it with all. */
const WORDINGS_PER_CARD = 50

/** The ways in which each card's problem was last put. */
export const latestWordings = (ctx: Context, skill: SkillRow): Pick<NoteRow, 'card' | 'text'>[] =>
  ctx.db.all(
    `SELECT card, text FROM (
       SELECT card, text, row_number() OVER (PARTITION BY card ORDER BY max(at) DESC) AS place
       FROM sm_notes WHERE skill_uid = ? AND card IS NOT NULL GROUP BY card, text)
     WHERE place <= ?`,
    skill.uid,
    WORDINGS_PER_CARD,
  )

/** The one skill, or without `id` all that have notes. */
export const notedSkills = (ctx: Context, id: string | undefined): SkillRow[] =>
  id === undefined
    ? ctx.db.all('SELECT * FROM sm_skills WHERE uid IN (SELECT skill_uid FROM sm_notes) ORDER BY id')
    : [requireSkill(ctx, id)]

export function requireNote(draft: Draft, id: string): { note: NoteRow; skill: SkillRow } {
  const note = draft.ctx.db.get<NoteRow>('SELECT * FROM sm_notes WHERE id = ?', id)
  const skill = note && skillByUid(draft.ctx, note.skill_uid)
  if (!note || !skill) throw new Refusal('lessons.noSuchNote', { note: id })
  return { note, skill }
}

export function toNote(skill: SkillRow, row: NoteRow): Note {
  const { id, text, at, author, typed, conversation, project, card } = row
  return { id, skill: skill.id, text, at, author, typed: typed === 1, conversation, project, card }
}

/** The separate occasions on which the problem was seen. An agent's note from an unknown conversation does not count. */
export const occasionsIn = (notes: Note[]): Set<string> =>
  new Set(notes.flatMap(({ id, typed, conversation }) => (typed ? `note:${id}` : (conversation ?? []))))

export const countOccasions = (notes: Note[]): number => occasionsIn(notes).size || Math.min(1, notes.length)

export function listLessons(ctx: Context, input: { id?: string | undefined }): Lessons {
  const occasions = new Map<string, number>()
  const notes = notedSkills(ctx, input.id).flatMap((skill) => {
    const own = notesOf(ctx, skill, readCards(skill)).map((row) => toNote(skill, row))
    for (const [slug, alike] of Map.groupBy(own, ({ card }) => card))
      if (slug !== null) occasions.set(slug, Math.max(occasions.get(slug) ?? 0, countOccasions(alike)))
    return own
  })
  return { notes: notes.reverse().sort((a, b) => b.at - a.at), occasions: Object.fromEntries(occasions) }
}
