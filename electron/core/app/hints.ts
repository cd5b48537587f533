import { dirname } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, selfAndParents } from '#core/foundation/disk/locate.ts'
import { areFoldersAsListed } from '#core/kernel/reading/found.ts'
import { skillLooksChanged } from '#core/kernel/reading/glance.ts'

/** The skills that these paths are in. */
export const skillsAround = ({ db }: Context, paths: string[]): SkillRow[] =>
  [...new Set(paths.flatMap((path) => [...selfAndParents(path)]))].flatMap((path) =>
    db.all<SkillRow>('SELECT * FROM sm_skills WHERE path = ?', path),
  )

/** The watches report our own writes too, of which a scan would learn nothing. Call under the lock. */
export function isKnownAlready(ctx: Context, path: string, roots: string[]): boolean {
  if (roots.includes(path)) return false
  const skills = skillsAround(ctx, [path])
  if (skills.some(({ uid, missing }) => missing || skillLooksChanged(ctx, uid, 'deep'))) return false
  if (!roots.includes(dirname(path))) return skills.length > 0
  return (skills.length > 0 || !entryAt(path)?.isDirectory()) && areFoldersAsListed(ctx)
}
