// A skill that is used in place is known by its real folder, and also by the path that it was given as, such as
// `opt/tool`. When an upgrade points that path at another folder, the skill goes with it.
import { dirname, join, relative, resolve } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow, SkillRecord } from '#core/foundation/db/rows.ts'
import { existingRealPath, isInside, linkTextAt, peekFolder, realPath } from '#core/foundation/disk/locate.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import { toolFolders, type ToolFolder } from '#core/kernel/tools/folders.ts'
import { isOurLink, pathOfPlacement } from './ownership.ts'
import { storeNewPath } from '#core/kernel/records/skill-rows.ts'
import { storeLinkTarget } from '#core/kernel/records/placement-rows.ts'

/**
 * What to keep of `path`, which leads to the skill in `real`: `null` if it is the real path anyway. Links in the
 * library and the tools' folders come and go, so the path that counts is the one behind them.
 */
export function givenPathOf(ctx: Context, path: string, real: string, folders?: ToolFolder[]): string | null {
  if (path === real || existingRealPath(path) !== real) return null
  const [dir, text] = [realPath(dirname(path)), linkTextAt(path)]
  const known = folders ?? toolFolders(ctx)
  if (text !== undefined && (isInside(dir, ctx.paths.skills) || known.some((folder) => folder.dir === dir)))
    return givenPathOf(ctx, resolve(dir, text), real, known)
  const { home } = ctx.paths
  const given = isInside(path, home) ? join(realPath(home), relative(home, path)) : path
  return given === real ? null : given
}

/** What our links name, so that they too outlast an upgrade. */
export const linkTargetOf = ({ path, given_path }: Pick<SkillRecord, 'path' | 'given_path'>): string =>
  given_path && existingRealPath(given_path) === path ? given_path : path

const isSkill = (folder: string): boolean => entryAmong(folder, peekFolder(folder)) !== undefined

const IN_PLACE = "SELECT uid, path, given_path FROM sm_skills WHERE kind = 'linked'"
type InPlace = Pick<SkillRecord, 'uid' | 'path' | 'given_path'>

/** The user's own link still leads to the skill after an upgrade. One made anew, as by Nix, counts once the old folder is gone. */
function ownLinkOf(skill: InPlace, adopted: PlacementRow[] = []): PlacementRow | undefined {
  return adopted.find((each) => {
    const path = pathOfPlacement(each)
    return (isOurLink(each) || (linkTextAt(path) !== undefined && !isSkill(skill.path))) && isSkill(path)
  })
}

/** Those of all skills, or `only` of one. Call under the lock. */
export function followGivenPaths(ctx: Context, only?: string): void {
  const { db, paths } = ctx
  const skills = only ? db.all<InPlace>(`${IN_PLACE} AND uid = ?`, only) : db.all<InPlace>(IN_PLACE)
  if (skills.length === 0) return
  const adopted = Map.groupBy(
    db.all<PlacementRow>('SELECT * FROM sm_placements WHERE adopted AND trial IS NULL'),
    ({ skill_uid }) => skill_uid,
  )
  for (const skill of skills) {
    if (skill.given_path && existingRealPath(skill.given_path) === skill.path) continue
    const given = skill.given_path && isSkill(skill.given_path) ? skill.given_path : undefined
    const own = given ? undefined : ownLinkOf(skill, adopted.get(skill.uid))
    const through = given ?? (own && pathOfPlacement(own))
    const path = through && existingRealPath(through)
    if (!path || path === skill.path || isInside(path, paths.root) || inOriginalHome(ctx)(path)) continue
    if (db.get("SELECT 1 FROM sm_skills WHERE path = ? AND kind = 'linked'", path)) continue
    db.write(() => {
      storeNewPath(db, skill.uid, { path, given_path: given ?? givenPathOf(ctx, through, path) })
      if (own) storeLinkTarget(db, own, linkTextAt(through) ?? own.written)
    })
  }
}
