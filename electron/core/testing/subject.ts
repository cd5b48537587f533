import { basename, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '../context.ts'
import { listFolder } from '../disk/locate.ts'
import { refreshSkill } from '../library/reading.ts'
import { maskOf } from '../models/masked.ts'
import { parseSkill, readEntryBytes, type SkillDocument } from '../skill-text/document.ts'
import { entryAmong } from '../skill-text/entry-file.ts'
import type { SkillRow } from '../storage/rows.ts'
import { locateTarget } from '../library/target.ts'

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
