import { join, relative } from 'node:path'
import type { Context } from '../context.ts'
import { isInside } from '../disk/locate.ts'
import { readMeta, writeMeta } from '../storage/database.ts'

const LOCATION = 'skills_folder'

/**
 * After the library has moved, points its rows at the new place. Our links keep their recorded target,
 * so they are still known as ours, and `doctor --fix` or the next apply repoints them.
 */
export function followMovedLibrary({ db, paths }: Context): void {
  if (readMeta(db, LOCATION) === paths.skills) return
  db.write(() => {
    const former = readMeta(db, LOCATION)
    writeMeta(db, LOCATION, paths.skills)
    if (former === undefined || former === paths.skills) return

    const moved = (path: string): string =>
      isInside(path, former) ? join(paths.skills, relative(former, path)) : path
    for (const { uid, path } of db.all<{ uid: string; path: string }>('SELECT uid, path FROM sm_skills')) {
      db.run('UPDATE sm_skills SET path = ? WHERE uid = ?', moved(path), uid)
    }
    for (const item of db.all<{ id: string; original_path: string }>(
      'SELECT id, original_path FROM sm_trash',
    )) {
      db.run('UPDATE sm_trash SET original_path = ? WHERE id = ?', moved(item.original_path), item.id)
    }
    // Their journals name paths that are gone.
    db.run('UPDATE sm_operations SET undoable = 0')
  })
}
