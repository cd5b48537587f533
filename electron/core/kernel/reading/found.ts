import { basename, join } from 'node:path'
import { fold } from '#shared/fold.ts'
import type { ScanReport } from '#shared/model/app.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type SightingRow, type SkillRecord, type SkillRow } from '#core/foundation/db/rows.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import {
  managedPlaces,
  newRecord,
  recordOf,
  unmanagedSkills,
  type SkillPlace,
} from '#core/kernel/skills/skills.ts'
import { allTools, knownProjects } from '#core/kernel/tools/catalogue.ts'
import { toolFolders } from '#core/kernel/tools/folders.ts'
import { findDeepPackages } from '#core/kernel/tools/packages.ts'
import { looksChanged, rememberPath, rereadSkills, type Depth } from './reading.ts'
import { rankOfPlace, sortOut, type Group } from './copies.ts'
import { isAsListed, noteListed, stampOfFolders } from './glance.ts'
import { hasUserData, mergedRows, mergeRow, reviveRow } from './merged-rows.ts'
import { mirrorCopies } from './mirror-copies.ts'
import { isGlobalAlias } from './global-aliases.ts'
import { isMirrorLink } from './mirrors.ts'
import { lookInto, pathOf, type Seen } from './sightings.ts'
import { checkoutsOf } from '#core/kernel/tools/worktrees.ts'
import { storeDiscovered, storeScanned } from '#core/kernel/records/skill-rows.ts'

/** Gives each group the row that it had before, so that tags and ratings stay with it. */
function claimRows(groups: Group[], rows: SkillRow[]): Map<Group, SkillRow> {
  const claimed = new Map<Group, SkillRow>()
  const free = new Set(rows)
  const claimBy = (
    keyOfRow: (row: SkillRow) => string,
    keysOfSeen: (seen: Seen) => string | undefined,
  ): void => {
    const byKey = new Map(free.values().map((row) => [keyOfRow(row), row]))
    for (const group of groups.filter((each) => !claimed.has(each))) {
      const row = group
        .map((seen) => byKey.get(keysOfSeen(seen) ?? ''))
        .find((each) => each && free.has(each))
      if (row && free.delete(row)) claimed.set(group, row)
    }
  }
  claimBy(
    (row) => row.path,
    (seen) => seen.realPath,
  )
  claimBy(
    (row) => row.uid,
    (seen) => seen.previous?.skill_uid,
  )
  // A plugin's folder changes with every version.
  claimBy(
    (row) => [row.kind, row.id].join(),
    (seen) => [seen.folder.kind, plainIdOf(seen)].join(),
  )
  return claimed
}

const plainIdOf = ({ folder, linkName }: Seen): string =>
  folder.plugin ? `${folder.plugin}:${linkName}` : linkName

function recordFor(ctx: Context, group: Group, row: SkillRow | undefined): SkillRecord {
  const [best] = group
  const main =
    group.find((seen) => seen.realPath === row?.path && rankOfPlace(seen) === rankOfPlace(best)) ?? best
  const { kind, plugin, dir } = main.folder
  const project = kind === 'found' && group.some((seen) => seen.project === null) ? null : main.project
  const place = { kind, path: main.realPath, link_name: main.linkName, project, source_url: plugin ?? dir }
  const mutable = flag(kind === 'found')
  return row ? { ...recordOf(row), ...place, mutable } : newRecord(ctx, { id: '', ...place, mutable })
}

type Named = Pick<SkillRecord, 'id' | 'kind'>

const KINDS_BY_CLAIM = ['library', 'linked', 'found', 'plugin', 'builtin']
const rank = ({ kind }: Named): number => KINDS_BY_CLAIM.indexOf(kind)

/** Ids stay as they are unless they clash. Then the library keeps its own, and the found one says where it is. */
function assignIds(records: Map<Group, SkillRecord>, others: Named[]): void {
  const taken = new Set<string>()
  const take = (record: Named, id: string): void => {
    record.id = firstFree(id, (candidate) => taken.has(fold(candidate)))
    taken.add(fold(record.id))
  }
  // Earlier versions let two of these differ by case alone. They stay so, and `doctor` names them.
  const exact = new Set<string>()
  for (const record of others.filter(({ kind }) => isManaged(kind)).sort((a, b) => rank(a) - rank(b))) {
    if (exact.has(record.id)) take(record, record.id)
    exact.add(record.id)
    taken.add(fold(record.id))
  }

  const found = [...records].map(([group, record]) => {
    // The order of a group changes as its places come and go, and the record's own place does not.
    const seen = group.find((each) => each.realPath === record.path) ?? group[0]
    return { record, folder: seen.folder, plain: plainIdOf(seen), before: record.id }
  })
  const claimOnPlain = ({ plain, before }: (typeof found)[number]): number =>
    before === plain ? 2 : Number(!before)
  found.sort((a, b) => rank(a.record) - rank(b.record) || claimOnPlain(b) - claimOnPlain(a))
  const waiting = new Set(found)
  const takeIfFree = (each: (typeof found)[number], id: string): void => {
    if (!taken.has(fold(id)) && waiting.delete(each)) take(each.record, id)
  }
  for (const each of waiting) takeIfFree(each, each.plain)
  for (const each of waiting) if (each.before.startsWith(`${each.plain}@`)) takeIfFree(each, each.before)
  for (const { record, folder, plain } of waiting)
    take(record, `${plain}@${folder.project ? basename(folder.project) : folder.label}`)
  for (const record of others.filter(({ kind }) => !isManaged(kind))) take(record, record.id)
}

/** For each row that lost its folder to an identical skill, that skill's uid. */
function heirsOf(rows: SkillRow[], owners: Map<Seen, string>): Map<SkillRow, string> {
  if (rows.length === 0) return new Map()
  const byPath = new Map(owners.entries().map(([seen, uid]) => [seen.realPath, uid]))
  const byFormerUid = new Map(owners.entries().map(([seen, uid]) => [seen.previous?.skill_uid, uid]))
  return new Map(
    rows.flatMap((row) => {
      const heir = byPath.get(row.path) ?? byFormerUid.get(row.uid)
      return heir && heir !== row.uid ? [[row, heir]] : []
    }),
  )
}

function areSightingsStored(ctx: Context, owners: Map<Seen, string>): boolean {
  const stored = ctx.db.get<{ count: number }>('SELECT count(*) AS count FROM sm_sightings')?.count
  const isStored = ([{ previous, realPath, stamp }, uid]: [Seen, string]): boolean =>
    previous?.skill_uid === uid && previous.real_path === realPath && previous.stamp === stamp
  return stored === owners.size && owners.entries().every(isStored)
}

function storeSightings(ctx: Context, owners: Map<Seen, string>): void {
  ctx.db.write(() => {
    ctx.db.run('DELETE FROM sm_sightings')
    for (const [{ folder, name, realPath, stamp }, uid] of owners) {
      const row: SightingRow = { dir: folder.dir, name, skill_uid: uid, real_path: realPath, stamp }
      ctx.db.run('INSERT INTO sm_sightings VALUES (@dir, @name, @skill_uid, @real_path, @stamp)', row)
      for (const dir of folder.aliases) rememberPath(ctx, join(dir, name), uid)
    }
  })
}

type Report = Pick<ScanReport, 'changedSkills' | 'skipped'>

/** The tools' folders, in the projects' worktrees too. */
function surroundings(ctx: Context, projects: string[]) {
  const checkouts = new Map(checkoutsOf(projects).map(({ path, project }) => [path, project]))
  const folders = toolFolders(ctx, allTools(ctx), [...new Set([...projects, ...checkouts.keys()])]).filter(
    (folder) => !folder.overlapsLibrary,
  )
  return { projects, checkouts, folders, stamp: stampOfFolders(folders.map(({ dir }) => dir)) }
}

export const stampOfToolFolders = (ctx: Context): string => surroundings(ctx, knownProjects(ctx)).stamp

/** Whether nothing has been put into the library or a tool's folder, or taken out, since they were last listed. */
export const areFoldersAsListed = (ctx: Context): boolean =>
  isAsListed(ctx, 'library', stampOfFolders([ctx.paths.skills])) &&
  isAsListed(ctx, 'tools', stampOfToolFolders(ctx))

/** Everything in the tools' folders that we did not put there. */
function lookAround(
  ctx: Context,
  { projects, checkouts, folders }: ReturnType<typeof surroundings>,
  known: SkillPlace[],
  skipped: Report['skipped'],
): Seen[] {
  const copies = mirrorCopies(ctx)
  const names = new Map(known.map(({ uid, name }) => [uid, name]))
  const seen = folders.flatMap((folder) => lookInto(ctx, folder, skipped))
  for (const each of seen) {
    each.skillName = names.get(each.previous?.skill_uid ?? '') || each.linkName
    if (each.project !== null && !projects.includes(each.project))
      each.project = checkouts.get(each.project) ?? each.project
  }
  const isMirror = (each: Seen): boolean =>
    checkouts.has(each.folder.project ?? '') &&
    (copies.has(pathOf(each)) || isMirrorLink(ctx, each.folder.dir, each.name))
  return seen.filter((each) => !isMirror(each) && !isGlobalAlias(each.folder.dir, each.name))
}

interface Look {
  depth?: Depth
  /** Runs before a change to a folder is stored. */
  beforeChange?: (ctx: Context) => void
}

/** `renamed` are the names, just read, that skills were not compared under. */
async function listOnce(
  ctx: Context,
  managed: SkillPlace[],
  projects: string[],
  { depth = 'quick', beforeChange }: Look,
): Promise<Report & { renamed: string[] }> {
  const skipped: Report['skipped'] = []
  const unmanaged = unmanagedSkills(ctx)
  const around = surroundings(ctx, projects)
  const seen = lookAround(ctx, around, [...managed, ...unmanaged], skipped)

  const { owners, groups } = await sortOut(ctx, seen, managed)
  const claimed = claimRows(groups, unmanaged)
  const idsBefore = new Map([...managed, ...unmanaged].map(({ uid, id }) => [uid, id]))
  const merged = mergedRows(ctx)
  const records = new Map<Group, SkillRecord>()
  for (const group of groups) {
    const record = recordFor(ctx, group, claimed.get(group))
    const kept = claimed.has(group) ? undefined : merged.get(record.path)
    if (kept && !idsBefore.has(kept.record.uid)) Object.assign(record, kept.record)
    records.set(group, record)
    for (const each of group) owners.set(each, record.uid)
  }
  const unclaimed = [...new Set(unmanaged).difference(new Set(claimed.values()))]
  const heirs = heirsOf(unclaimed, owners)
  const vanished = unclaimed.filter((row) => !heirs.has(row))
  const remembered = vanished.filter((row) => hasUserData(ctx, row))
  assignIds(records, [...managed, ...remembered])

  const unread = new Map<SkillRecord, Seen>()
  const changes: Parameters<typeof storeScanned>[1] = []
  for (const { uid, id } of managed) if (id !== idsBefore.get(uid)) changes.push([uid, { id }])
  for (const row of vanished)
    changes.push([row.uid, remembered.includes(row) ? { id: row.id, missing: 1 } : null])
  for (const [group, record] of records) {
    const row = claimed.get(group)
    if (!row || row.path !== record.path || looksChanged(row, depth)) unread.set(record, group[0])
    if (row && JSON.stringify(recordOf(row)) !== JSON.stringify(record)) changes.push([row.uid, record])
  }

  const sightingsDiffer = !areSightingsStored(ctx, owners)
  if (sightingsDiffer || unread.size > 0) beforeChange?.(ctx)
  const changed = storeScanned(ctx.db, changes)
  const readings = await rereadSkills(ctx, [...unread.keys()], (values) => {
    if (idsBefore.has(values.uid)) return
    storeDiscovered(ctx.db, values)
    const kept = merged.get(values.path)
    if (kept?.record.uid === values.uid) reviveRow(ctx, values.path, kept)
  })
  if (heirs.size > 0) ctx.db.write(() => heirs.forEach((heir, row) => mergeRow(ctx, row, heir)))
  if (sightingsDiffer) storeSightings(ctx, owners)
  noteListed(ctx, 'tools', around.stamp)
  return {
    changedSkills: unread.size + changed + heirs.size,
    skipped: [...skipped, ...readings.flatMap(({ trouble }) => trouble ?? [])],
    renamed: [...unread.values()].flatMap(({ skillName }, index) => {
      const name = readings[index]?.facts.name
      return name && name !== skillName ? name : []
    }),
  }
}

const SHARED_NAME = `SELECT 1 FROM sm_skills WHERE name IN (SELECT value FROM json_each(?))
  GROUP BY name HAVING count(*) > 1`

/** Lists the skills that lie in the tools' folders, where they are. Call under the lock. */
export async function rescanFound(
  ctx: Context,
  { current, alsoProjects = [], ...look }: Look & { current?: SkillPlace[]; alsoProjects?: string[] } = {},
): Promise<Report> {
  const projects = [...knownProjects(ctx), ...alsoProjects]
  findDeepPackages(ctx, projects)
  const { renamed, changedSkills, skipped } = await listOnce(
    ctx,
    current ?? managedPlaces(ctx),
    projects,
    look,
  )
  // A copy in a folder of another name is recognised only once its SKILL.md has been read.
  if (renamed.length > 0 && ctx.db.get(SHARED_NAME, JSON.stringify(renamed)))
    await listOnce(ctx, managedPlaces(ctx), projects, look)
  return { changedSkills, skipped }
}
