// Inside a locked project, a skill is its pinned copy. Hooks load this file, so it must stay light.
import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { isFolder, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { projectsAround } from './worktrees.ts'

/** Starts the lines that we add to a copy's .gitignore. */
export const GUARD_HEADING = '\n# skills-manager: these stay on this machine\n'

/** What a pinned copy's own files say, as of `stamp`. */
export interface PinnedVersion {
  stamp: string
  description: string
  manualOnly: boolean
  manifest: Manifest | null
}

export type PinnedCopy = { path: string } & Partial<PinnedVersion>

const VERSIONS = 'pinned_versions'

/** By the copy's path. Every scan brings them up to date. */
export const pinnedVersions = ({ db }: LightContext): Map<string, PinnedVersion> =>
  new Map(JSON.parse(readMeta(db, VERSIONS) ?? '[]') as [string, PinnedVersion][])

export function storePinnedVersions({ db }: LightContext, versions: Map<string, PinnedVersion>): void {
  const text = JSON.stringify([...versions])
  if (text !== (readMeta(db, VERSIONS) ?? '[]')) writeMeta(db, VERSIONS, text)
}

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
): Map<string, PinnedCopy> {
  type Copy = { id: string; dir: string; name: string; project: string }
  const copies = (projects.length > 0 ? ctx.db.all<Copy>(COPIES, JSON.stringify(projects)) : [])
    .filter(({ dir, project }) => isInside(dir, project))
    .map(({ id, dir, name, project }) => {
      const path = join(dir, name)
      return { id, path, rank: project.length * 4 + Number(isFolder(path)) * 2 + Number(dirs.includes(dir)) }
    })
  const versions = copies.length > 0 ? pinnedVersions(ctx) : undefined
  return new Map(
    copies.sort((a, b) => a.rank - b.rank).map(({ id, path }) => [id, { ...versions?.get(path), path }]),
  )
}

/** The library's version never stands in for a copy that has been deleted. */
export function assertHeld(path: string): string {
  if (!isFolder(path)) throw new Refusal('pin.absent', { path })
  return path
}

export const pinnedAround = (ctx: LightContext, cwd: string | undefined): Map<string, PinnedCopy> =>
  pinnedCopies(ctx, cwd ? projectsAround(ctx, realPath(cwd)) : [])

export function pinnedCopyAround(ctx: LightContext, id: string, cwd: string | undefined): string | undefined {
  const path = pinnedAround(ctx, cwd).get(id)?.path
  return path ? assertHeld(path) : undefined
}
