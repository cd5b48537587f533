import { basename, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { listFolder } from '#core/foundation/disk/locate.ts'
import { parseSkill, readEntryBytes, type SkillDocument } from '#core/foundation/skill-text/document.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { locateTarget } from '#core/kernel/skills/target.ts'
import { maskOf } from '#core/services/models/masked.ts'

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
