// A worktree gets its project's links. Each leads to the project's own entry, so it follows whatever happens there.
// Hooks load this file, so it must stay light.
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { Flag, PlacementRow } from '#core/foundation/db/rows.ts'
import {
  entryAt,
  errorCode,
  isFolder,
  isInaccessible,
  isInside,
  peekFolder,
  realPath,
} from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { isMirrorLink } from '#core/kernel/reading/mirrors.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { checkoutsOf, type Checkout } from '#core/kernel/tools/worktrees.ts'

export type Placed = PlacementRow & { skillPath: string; byLink: Flag }

/** A tool's folder in a worktree, and what the same folder holds in the project. */
export interface Mirror extends Checkout {
  dir: string
  source: string
  placements: Placed[]
  /** It is a project itself, and gets nothing more from its repository. */
  standsAlone: boolean
}

/**
 * A candidate under another name needs settings that only the project has. A pinned copy is linked to where tools take
 * links, so that cards and edits made in a worktree do not go with it.
 */
const PLACED = `SELECT placed.*, coalesce(path, '') AS skillPath, mode = 'link' OR (placed.pinned AND NOT EXISTS (
    SELECT 1 FROM sm_targets target WHERE target.project = @project AND target.mode = 'copy')) AS byLink
  FROM sm_placements placed
  LEFT JOIN sm_skills ON uid = skill_uid
  WHERE dir > @project AND dir < @project || char(1114111) AND (uid IS NOT NULL OR placed.pinned)
    AND (trial IS NULL OR placed.name = link_name)`

/** `emptied` are folders that may have just lost their last link. */
export function mirrorsOf(
  ctx: LightContext,
  projects = knownProjects(ctx),
  emptied: string[] = [],
): Mirror[] {
  const checkouts = checkoutsOf(projects)
  if (checkouts.length === 0) return []
  const [known, isInOriginal] = [knownProjects(ctx), inOriginalHome(ctx)]
  return [...Map.groupBy(checkouts, ({ project }) => project)].flatMap(([project, own]) => {
    const placed = Map.groupBy(ctx.db.all<Placed>(PLACED, { project }), ({ dir }) => dir)
    const sources = [...new Set([...placed.keys(), ...emptied])].filter(
      (dir) => isInside(dir, project) && !own.some(({ path }) => isInside(dir, path)),
    )
    return own.flatMap(({ path }) =>
      sources
        .map((source) => ({
          project,
          path,
          source,
          dir: join(path, relative(project, source)),
          placements: placed.get(source) ?? [],
          standsAlone: known.includes(path),
        }))
        // A branch may have a link there, which could lead anywhere.
        .filter(({ dir }) => !isInOriginal(dir) && realPath(dir) === dir && !isInaccessible(dir)),
    )
  })
}

/** What the project has and the worktree does not. Whatever the branch has under the same name is left alone. */
export const lackedBy = ({ dir, source, placements, standsAlone }: Mirror): Placed[] =>
  standsAlone
    ? []
    : placements.filter(({ name }) => !entryAt(join(dir, name)) && isFolder(join(source, name)))

/** A worktree that cannot be written to must not stop the rest. `doctor` and `status` name it. */
export function unlessRefused(change: () => void): boolean {
  try {
    change()
    return true
  } catch (error) {
    if (errorCode(error) === undefined || errorCode(error)?.startsWith('SQLITE')) throw error
    return false
  }
}

/** Returns whether it made or removed a link. */
export function mirrorLinks(ctx: LightContext, mirrors: Mirror[]): boolean {
  let changed = false
  for (const mirror of mirrors) {
    const { dir, source, placements } = mirror
    const wanted = new Set(placements.flatMap(({ name, byLink }) => (byLink ? name : [])))
    const isSpare = (name: string): boolean =>
      !wanted.has(name) &&
      isMirrorLink(ctx, dir, name) &&
      // A person may have made such a link to a skill of their own.
      (placements.some((each) => each.name === name) || !entryAt(join(source, name)))
    for (const { name } of peekFolder(dir))
      if (isSpare(name) && unlessRefused(() => remove(join(dir, name)))) changed = true
    for (const { name } of lackedBy(mirror).filter(({ byLink }) => byLink)) {
      const path = join(dir, name)
      const link = (): void => {
        mkdirSync(dirname(path), { recursive: true })
        symlinkSync(join(source, name), path, WINDOWS ? 'junction' : null)
      }
      if (unlessRefused(link)) changed = true
    }
  }
  return changed
}

/** The worktrees that lack something of their project's, with the names that each lacks. */
export function worktreesLacking(mirrors: Mirror[]): { path: string; skills: string[] }[] {
  return [...Map.groupBy(mirrors, ({ path }) => path)]
    .map(([path, own]) => ({ path, skills: [...new Set(own.flatMap(lackedBy).map(({ name }) => name))] }))
    .filter(({ skills }) => skills.length > 0)
}
