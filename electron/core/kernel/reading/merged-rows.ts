// When a found skill turns out to be a copy of another, its row goes, and what a person gave it passes to the other.
import type { Context } from '#core/foundation/context/context.ts'
import { flag, parseList, type SkillRecord, type SkillRow } from '#core/foundation/db/rows.ts'
import { storeScanned } from '#core/kernel/records/skill-rows.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'

type Annotations = Pick<SkillRecord, 'tags' | 'note' | 'pinned' | 'category_override'>

/** What a merged row gets back if its folder becomes a skill of its own again, as after an undo. */
interface Kept {
  record: Annotations & Pick<SkillRecord, 'uid' | 'added_at'>
  ratings: string[]
}

const ratingsOf = ({ db }: Context, uid: string): string[] =>
  db.all<{ id: string }>('SELECT id FROM sm_ratings WHERE skill_uid = ?', uid).map(({ id }) => id)

function moveRatings({ db }: Context, ratings: string[], uid: string): void {
  for (const id of ratings) db.run('UPDATE sm_ratings SET skill_uid = ? WHERE id = ?', uid, id)
}

export const hasUserData = (ctx: Context, row: SkillRow): boolean =>
  Boolean(row.pinned || row.note || row.tags !== '[]' || row.category_override) ||
  ratingsOf(ctx, row.uid).length > 0

const combined = (heir: Annotations, row: Annotations): Annotations => ({
  tags: JSON.stringify([...new Set([...parseList(heir.tags), ...parseList(row.tags)])].sort()),
  note: heir.note.includes(row.note) ? heir.note : [heir.note, row.note].filter(Boolean).join('\n\n'),
  pinned: flag(heir.pinned === 1 || row.pinned === 1),
  category_override: heir.category_override ?? row.category_override,
})

/** Uses follow by the paths that they name. Call inside a write transaction. */
export function mergeRow(ctx: Context, row: SkillRow, heirUid: string): void {
  const heir = skillByUid(ctx, heirUid)
  if (!heir) return
  if (hasUserData(ctx, row)) {
    const { uid, added_at, tags, note, pinned, category_override } = row
    const kept: Kept = {
      record: { uid, added_at, tags, note, pinned, category_override },
      ratings: ratingsOf(ctx, uid),
    }
    ctx.db.run('INSERT OR REPLACE INTO sm_merged (path, kept) VALUES (?, ?)', row.path, JSON.stringify(kept))
    moveRatings(ctx, kept.ratings, heirUid)
    storeScanned(ctx.db, [[heirUid, combined(heir, row)]])
  }
  ctx.db.run('UPDATE sm_known_paths SET skill_uid = ? WHERE skill_uid = ?', heirUid, row.uid)
  storeScanned(ctx.db, [[row.uid, null]])
}

/** By the folder that each had. */
export const mergedRows = ({ db }: Context): Map<string, Kept> =>
  new Map(
    db
      .all<{ path: string; kept: string }>('SELECT * FROM sm_merged')
      .map(({ path, kept }) => [path, JSON.parse(kept) as Kept]),
  )

/** Call inside the transaction that stores the row again. */
export function reviveRow(ctx: Context, path: string, { record, ratings }: Kept): void {
  moveRatings(ctx, ratings, record.uid)
  ctx.db.run('DELETE FROM sm_merged WHERE path = ?', path)
}
