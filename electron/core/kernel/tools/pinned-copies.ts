// Inside a locked project, a skill is its pinned copy. Hooks load this file, so it must stay light.
import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { isFolder, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { projectsAround } from './worktrees.ts'

const COPIES = `SELECT id, dir, placed.name, pin.project FROM sm_pins pin
  CROSS JOIN sm_placements placed ON placed.skill_uid = pin.skill_uid AND placed.pinned
  CROSS JOIN sm_skills ON uid = pin.skill_uid
  WHERE pin.project IN (SELECT value FROM json_each(?)) AND NOT EXISTS (
    SELECT 1 FROM sm_pins nested WHERE nested.skill_uid = pin.skill_uid AND length(nested.project) > length(pin.project)
      AND substr(dir, 1, length(nested.project) + 1) IN (nested.project || '/', nested.project || '\\'))
  ORDER BY dir`

/** By id. The innermost project decides. Of its copies, one that is still there comes first, and then one in `dirs`. */
export function pinnedCopies(
  ctx: LightContext,
  projects: string[],
  dirs: string[] = [],
): Map<string, string> {
  type Copy = { id: string; dir: string; name: string; project: string }
  const copies = (projects.length > 0 ? ctx.db.all<Copy>(COPIES, JSON.stringify(projects)) : [])
    .filter(({ dir, project }) => isInside(dir, project))
    .map(({ id, dir, name, project }) => {
      const path = join(dir, name)
      return { id, path, rank: project.length * 4 + Number(isFolder(path)) * 2 + Number(dirs.includes(dir)) }
    })
  return new Map(copies.sort((a, b) => a.rank - b.rank).map(({ id, path }) => [id, path]))
}

/** The library's version never stands in for a copy that has been deleted. */
export function assertHeld(path: string): string {
  if (!isFolder(path)) throw new Refusal('pin.absent', { path })
  return path
}

export function pinnedCopyAround(ctx: LightContext, id: string, cwd: string | undefined): string | undefined {
  const path = cwd && pinnedCopies(ctx, projectsAround(ctx, realPath(cwd))).get(id)
  return path ? assertHeld(path) : undefined
}
