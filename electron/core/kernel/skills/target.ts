import { basename, dirname } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { existingRealPath, isFolder } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { assertPresent, requireSkill, skillAtPath } from './skills.ts'

/** As in a shell, a bare word is an id if there is such a skill. `./name` always means the folder. */
export function locateTarget(ctx: Context, target: string): { path: string; skill: SkillRow | undefined } {
  const typed = ctx.db.get('SELECT 1 FROM sm_skills WHERE id = ?', target)
    ? undefined
    : existingRealPath(expandPath(ctx.paths.home, target))
  if (!typed) {
    if (/^[.~]|[/\\]./.test(target)) throw new Refusal('error.noSuchPath', { path: target })
    const skill = assertPresent(requireSkill(ctx, target))
    return { path: skill.path, skill }
  }
  const path = isEntryName(basename(typed)) && !isFolder(typed) ? dirname(typed) : typed
  if (!isFolder(path)) throw new Refusal('error.notAFolder', { path })
  return { path, skill: skillAtPath(ctx, path) }
}
