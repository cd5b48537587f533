import { basename, dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '../context.ts'
import { existingRealPath, isFolder, listFolder } from '../disk/locate.ts'
import { refreshSkill } from '../library/reading.ts'
import { allSkills, assertPresent, requireSkill } from '../library/skills.ts'
import { maskOf } from '../models/masked.ts'
import { expandPath } from '../paths.ts'
import { parseSkill, readEntryBytes, type SkillDocument } from '../skill-text/document.ts'
import { entryAmong, isEntryName } from '../skill-text/entry-file.ts'
import type { SkillRow } from '../storage/rows.ts'

/** A skill under test: one that the library lists, or any folder. */
export interface Subject {
  /** Its id, or its folder's name. */
  label: string
  /** The folder name that an agent sees it under. */
  linkName: string
  /** A real path. */
  path: string
  entryFile: string
  document: SkillDocument
  skill: SkillRow | undefined
}

/** As in a shell, a bare word is an id if there is such a skill. `./name` always means the folder. */
export function locateTarget(ctx: Context, target: string): { path: string; skill: SkillRow | undefined } {
  const skills = allSkills(ctx)
  const typed = skills.some(({ id }) => id === target)
    ? undefined
    : existingRealPath(expandPath(ctx.paths.home, target))
  if (!typed) {
    if (/^[.~]|[/\\]./.test(target)) throw new Refusal('error.noSuchPath', { path: target })
    const skill = assertPresent(requireSkill(ctx, target))
    return { path: skill.path, skill }
  }
  const path = isEntryName(basename(typed)) && !isFolder(typed) ? dirname(typed) : typed
  if (!isFolder(path)) throw new Refusal('error.notAFolder', { path })
  return { path, skill: skills.find((skill) => skill.path === path) }
}

/** Takes no lock, and so takes `skill` as it is. */
export function subjectAt(path: string, skill?: SkillRow): Subject {
  const entryFile = entryAmong(path, listFolder(path))
  if (!entryFile) throw new Refusal('error.notASkillFolder', { path })
  const linkName = skill?.link_name ?? basename(path)
  const document = parseSkill(readEntryBytes(join(path, entryFile)), linkName, entryFile)
  return { label: skill?.id ?? linkName, linkName, path, entryFile, document, skill }
}

export async function subjectOf(ctx: Context, target: string): Promise<Subject> {
  const { path, skill } = locateTarget(ctx, target)
  // A password in its `.env` is then also kept from a model where its prose names it.
  maskOf(ctx).learn(path)
  return subjectAt(path, skill && (await ctx.lock.hold(ctx.job, () => refreshSkill(ctx, skill))))
}
