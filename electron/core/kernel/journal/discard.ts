import type { Database } from '#core/foundation/db/database.ts'
import type { Draft } from './draft.ts'

/** These operations stay in the log, but can no longer be undone. */
export function endUndo(db: Database, operations: (number | null)[]): void {
  db.run(
    'UPDATE sm_operations SET undoable = 0 WHERE id IN (SELECT value FROM json_each(?))',
    JSON.stringify(operations),
  )
}

export const unlistFromTrash = (draft: Draft, item: { id: string }): void => draft.delete('sm_trash', item)

/** Call when these items of the trash are deleted for good. */
export function forgetTrash(db: Database, locations: string[]): void {
  db.run('DELETE FROM sm_trash WHERE location IN (SELECT value FROM json_each(?))', JSON.stringify(locations))
}
