import type { LightContext } from '#core/foundation/context/context.ts'
import type { RenameRow } from '#core/foundation/db/rows.ts'

type Database = Pick<LightContext, 'db'>

/** Oldest first. */
export const allRenames = ({ db }: Database): RenameRow[] => db.all('SELECT * FROM sm_renames ORDER BY at')

/** What the skill was called before each of its renames, oldest first. */
export const renamesOf = ({ db }: Database, uid: string): RenameRow[] =>
  db.all('SELECT * FROM sm_renames WHERE skill_uid = ? ORDER BY at', uid)
