import { basename, dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import {
  existingRealPath,
  isFolder,
  peekFolder,
  realPath,
  selfAndParents,
} from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { discoverSkills } from '#core/kernel/skills/discover.ts'
import { skillAtPath } from '#core/kernel/skills/skills.ts'
import { locateTarget } from '#core/kernel/skills/target.ts'
import type { Folders } from './folders.ts'

export interface LintSubject {
  /** A real path. */
  path: string
  entryFile: string
  /** The folder name that an agent sees it under. */
  linkName: string
  skill: SkillRow | undefined
}

const entryIn = (folder: string): string | undefined => entryAmong(folder, peekFolder(folder))
const skillAround = (folder: string): string | undefined => selfAndParents(folder).find(entryIn)

function foldersAt(path: string, folders: Folders): string[] {
  const isFile = !isFolder(path)
  // A file may be a link, and belongs to the skill that it lies in.
  const folder = realPath(isFile ? dirname(path) : path)
  if (entryIn(folder)) return [folder]
  const below = isFile
    ? []
    : discoverSkills(folder, {
        nesting: Infinity,
        dotFolders: true,
        skip: (name) => folders.isWorktree(join(folder, name)),
        onTrouble: (trouble) => {
          throw new Refusal('error.lintUnreadable', trouble)
        },
      })
  if (below.length > 0)
    return below.flatMap((found) => [found.realPath, ...folders.skillsBelow(found.realPath)])
  const around = skillAround(folder)
  if (around) return [around]
  if (isFile) return []
  throw new Refusal('error.lintNoSkills', { path })
}

/** Each skill that the ids, folders and files stand for, once. */
export function subjectsAt(ctx: Context, targets: string[], folders: Folders): LintSubject[] {
  const paths = targets.flatMap((target) => {
    const typed = expandPath(ctx.paths.home, target)
    const isPath = !ctx.db.get('SELECT 1 FROM sm_skills WHERE id = ?', target) && existingRealPath(typed)
    return isPath ? foldersAt(typed, folders) : [locateTarget(ctx, target).path]
  })
  // The pre-commit framework passes every file that changed, and most commits touch no skill.
  if (paths.length === 0 && targets[0] && !ctx.env.PRE_COMMIT)
    throw new Refusal('error.lintOutsideSkill', { path: targets[0] })
  return [...new Set(paths)].map((path) => {
    const entryFile = entryAmong(path, folders.list(path))
    if (!entryFile) throw new Refusal('error.notASkillFolder', { path })
    const skill = skillAtPath(ctx, path)
    return { path, entryFile, linkName: skill?.link_name ?? basename(path), skill }
  })
}

export const entryOf = ({ path, entryFile }: LintSubject): string => join(path, entryFile)
