import { existsSync } from 'node:fs'
import { sep } from 'node:path'
import type { Context } from '../context.ts'
import { realPath } from '../disk/locate.ts'
import { readMeta, writeMeta, type Database } from '../storage/database.ts'
import { overlapsLibrary } from '../tools/folders.ts'

const PATH_COLUMNS = [
  ['sm_skills', 'path'],
  ['sm_skills', 'project'],
  ['sm_trash', 'original_path'],
  ['sm_placements', 'dir'],
  ['sm_targets', 'project'],
  ['sm_projects', 'path'],
  ['sm_trial_projects', 'project'],
  ['sm_tools', 'global_dir'],
]

function followMove(db: Database, from: string, to: string): void {
  for (const [table, column] of PATH_COLUMNS) {
    db.run(
      `UPDATE OR REPLACE ${table} SET ${column} = @to || substr(${column}, length(@from) + 1)
       WHERE ${column} = @from OR substr(${column}, 1, length(@from) + 1) = @from || @sep`,
      { from, to, sep },
    )
  }
  // Their journals name paths that are gone.
  db.run('UPDATE sm_operations SET undoable = 0')
}

/**
 * After the library, the home or a tool's folder has moved, points the rows at the new place. Our links keep
 * their recorded target, so they are still known as ours, and `doctor --fix` or the next apply repoints them.
 */
export function followMoves(ctx: Context): void {
  const { db, paths } = ctx
  const places = { skills_folder: paths.skills, home: realPath(paths.home) }
  for (const [key, now] of Object.entries(places)) {
    if (readMeta(db, key) === now) continue
    db.write(() => {
      const former = readMeta(db, key)
      // One library may serve several homes, so a home has moved only if the old one is gone.
      const moved = former !== undefined && former !== now && (key !== 'home' || !existsSync(former))
      if (moved) followMove(db, former, now)
      writeMeta(db, key, now)
    })
  }

  // A folder that was moved and left a link behind, as when it joins someone's dotfiles.
  for (const { dir } of db.all<{ dir: string }>(
    'SELECT DISTINCT dir FROM sm_placements UNION SELECT path FROM sm_projects',
  )) {
    const real = realPath(dir)
    if (real !== dir && !overlapsLibrary(ctx, real)) db.write(() => followMove(db, dir, real))
  }
}
