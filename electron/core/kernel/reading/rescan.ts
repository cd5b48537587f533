import { basename, join, sep } from 'node:path'
import { fold } from '#shared/fold.ts'
import type { ScanReport } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { recoverInterrupted } from '#core/kernel/journal/journal.ts'
import { changedManifests } from '#core/kernel/manifests/keeping.ts'
import { discoverSkills } from '#core/kernel/skills/discover.ts'
import { managedPlaces, newRecord, skillByUid, type SkillPlace } from '#core/kernel/skills/skills.ts'
import { rescanFound } from './found.ts'
import { followGivenPaths, givenPathOf } from './given-path.ts'
import { noteListed, stampOfFolders } from './glance.ts'
import { finishScanNews, noteNewInLibrary, rememberSighted } from './news.ts'
import { looksChanged, rereadSkills, type Depth } from './reading.ts'
import { storeDiscovered } from '#core/kernel/records/skill-rows.ts'

export type SyncReport = Pick<ScanReport, 'changedSkills' | 'skipped'>

/** As deep as the other app that shares the library nests its skills. */
const LIBRARY_NESTING = 5

/** Folders that someone else put in the library. They stay where they are, under the name they have. */
function newcomers(ctx: Context, managed: SkillPlace[], skipped: SyncReport['skipped']): SkillRecord[] {
  const known = new Set(managed.map(({ path }) => path))
  const found = discoverSkills(ctx.paths.skills, {
    nesting: LIBRARY_NESTING,
    dotFolders: false,
    skip: (name) => known.has(ctx.paths.skills + sep + name.replaceAll('/', sep)),
    onTrouble: (trouble) => skipped.push(trouble),
  })
  if (found.length === 0) return []
  const taken = new Set(managed.map(({ id }) => fold(id)))
  const spellings = Map.groupBy(known, fold)
  // Where the disk ignores case or Unicode form, a known folder may be listed under another spelling.
  const isRespelled = (path: string): boolean =>
    spellings.get(fold(path))?.some((other) => targetAt(other)?.ino === targetAt(path)?.ino) ?? false
  return found
    .sort((a, b) => a.name.split('/').length - b.name.split('/').length)
    .filter(({ realPath }) => !known.has(realPath) && !isRespelled(realPath) && known.add(realPath))
    .map(({ name, realPath }) => {
      const id = firstFree(basename(name), (candidate) => taken.has(fold(candidate)))
      taken.add(fold(id))
      const kind = realPath === join(ctx.paths.skills, name) ? 'library' : 'linked'
      const given_path = givenPathOf(ctx, join(ctx.paths.skills, name), realPath)
      return newRecord(ctx, { id, kind, path: realPath, given_path, link_name: basename(name) })
    })
}

/** Brings the database up to date with the folders. Call under the lock. It writes to no skill or tool folder. */
export async function rescanLibrary(ctx: Context, depth: Depth): Promise<SyncReport> {
  recoverInterrupted(ctx)
  followGivenPaths(ctx)
  const stamp = stampOfFolders([ctx.paths.skills])
  const managed = managedPlaces(ctx)
  const skipped: SyncReport['skipped'] = []

  const outdated: string[] = []
  const manifests = changedManifests(ctx)
  for (const [index, skill] of managed.entries()) {
    if (manifests.has(skill.uid) || looksChanged(skill, depth)) outdated.push(skill.uid)
    if (index % 100 === 0) await ctx.job.step('skills', index, managed.length)
  }
  const changed = outdated.flatMap((uid) => skillByUid(ctx, uid) ?? [])
  const readings = await rereadSkills(ctx, changed)
  const added = newcomers(ctx, managed, skipped)
  const storeNewcomer = (skill: SkillRecord): void => {
    storeDiscovered(ctx.db, skill)
    noteNewInLibrary(ctx, skill)
  }
  for (const reading of await rereadSkills(ctx, added, storeNewcomer)) readings.push(reading)
  noteListed(ctx, 'library', stamp)

  const found = await rescanFound(ctx, {
    current: readings.length === 0 ? managed : undefined,
    depth,
    beforeChange: rememberSighted,
  })
  finishScanNews(ctx)
  const changedSkills = readings.length + found.changedSkills
  return {
    changedSkills,
    skipped: [...skipped, ...readings.flatMap(({ trouble }) => trouble ?? []), ...found.skipped],
  }
}
