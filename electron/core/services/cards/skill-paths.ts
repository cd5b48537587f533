import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { isEntryName } from '#core/foundation/skill-text/entry-file.ts'
import { entryPathOf } from '#core/kernel/skills/skills.ts'

/** The real path of a file in a skill. Neither `..` nor a link may lead out of it. */
export function pathInSkill(skill: SkillRow, path: string, { followLink = true } = {}): string {
  const root = realPath(skill.path)
  const typed = join(root, path)
  const real = followLink ? realPath(typed) : join(realPath(dirname(typed)), basename(typed))
  if (isAbsolute(path) || path.includes('\0') || real === root || !isInside(real, root)) {
    throw new Refusal('error.outsideSkill', { path, skill: skill.id })
  }
  return real
}

/** As `pathInSkill`, for a file that may be changed freely: SKILL.md is refused under any name. */
export function mutablePath(skill: SkillRow, path: string, options?: { followLink: boolean }): string {
  const real = pathInSkill(skill, path, options)
  const inside = relative(realPath(skill.path), real)
  if (isEntryName(inside) || isInside(realPath(entryPathOf(skill)), real))
    throw new Refusal('error.entryIsGuarded', { skill: skill.id })
  if (!inside.split(sep).every(isContent)) throw new Refusal('error.notContent', { path })
  return real
}
