// Quick ways to tell whether a scan would find anything in a part of the library.
import { crc32 } from 'node:zlib'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInaccessible, stampOf, targetAt } from '#core/foundation/disk/locate.ts'
import { recoverInterrupted } from '#core/kernel/journal/journal.ts'
import { hasChangedManifest } from '#core/kernel/manifests/keeping.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { followGivenPaths } from './given-path.ts'
import { entryLooksChanged, looksChanged, type Depth } from './reading.ts'

/** Changes when something is put into one of the folders, or taken out. */
export const stampOfFolders = (folders: string[]): string =>
  crc32(
    folders
      .map((folder) => [folder, !isInaccessible(folder) && targetAt(folder)] as const)
      .map(([folder, stats]) => `${folder} ${stats && stampOf(stats)}`)
      .join(),
  ).toString()

/** The library's folder, or those of the tools. */
type Listed = 'library' | 'tools'

export const isAsListed = ({ db }: Context, listed: Listed, stamp: string): boolean =>
  readMeta(db, `listed_${listed}`) === stamp

/** Take the stamp before listing the folders, and call this once all that they hold is stored. */
export function noteListed(ctx: Context, listed: Listed, stamp: string): void {
  if (!isAsListed(ctx, listed, stamp)) writeMeta(ctx.db, `listed_${listed}`, stamp)
}

/** Call under the lock. */
export function skillLooksChanged(ctx: Context, uid: string, depth: Depth): boolean {
  followGivenPaths(ctx, uid)
  const skill = skillByUid(ctx, uid)
  return skill !== undefined && (looksChanged(skill, depth) || hasChangedManifest(ctx, skill))
}

/** Whether a skill of ours has just this id, and looks as it did when it was read. Call under the lock. */
export function looksAsRead(ctx: Context, id: string, depth: Depth): boolean {
  recoverInterrupted(ctx)
  const skill = ctx.db.get<Pick<SkillRow, 'uid' | 'kind'>>('SELECT uid, kind FROM sm_skills WHERE id = ?', id)
  return skill !== undefined && isManaged(skill.kind) && !skillLooksChanged(ctx, skill.uid, depth)
}

const ENTRIES = 'SELECT path, missing, entry_file, entry_stamp FROM sm_skills'
const IN_TOOLS = 'WHERE uid IN (SELECT skill_uid FROM sm_placements UNION SELECT skill_uid FROM sm_sightings)'

export const anyEntryLooksChanged = ({ db }: Context, among: 'all' | 'in tools'): boolean =>
  db
    .all<Pick<SkillRow, 'path' | 'missing' | 'entry_file' | 'entry_stamp'>>(
      among === 'all' ? ENTRIES : `${ENTRIES} ${IN_TOOLS}`,
    )
    .some(entryLooksChanged)
