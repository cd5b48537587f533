import { basename, join } from 'node:path'
import type { ScanReport } from '#shared/model/app.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type SightingRow, type SkillRecord, type SkillRow } from '#core/foundation/db/rows.ts'
import { firstFree, nameKey } from '#core/foundation/skill-text/names.ts'
import {
  managedPlaces,
  newRecord,
  recordOf,
  unmanagedSkills,
  type SkillPlace,
} from '#core/kernel/skills/skills.ts'
import { allTools, knownProjects } from '#core/kernel/tools/catalogue.ts'
import { toolFolders } from '#core/kernel/tools/folders.ts'
import { looksChanged, rememberPath, rereadSkills } from './reading.ts'
import { contentOf, lookInto, pathOf, type Seen } from './sightings.ts'
import { storeDiscovered, storeScanned } from '#core/kernel/records/skill-rows.ts'

/** Places that hold one and the same skill. The first is where it really lives, if any of them is. */
type Group = [Seen, ...Seen[]]

const scopeOf = ({ folder, linkName }: Seen): string =>
  [folder.kind, folder.project, folder.plugin, linkName].join('\0')

/** Sorts what was seen into sightings of managed skills, and groups of identical copies. */
async function sortOut(
  ctx: Context,
  seen: Seen[],
  managed: SkillPlace[],
): Promise<{ owners: Map<Seen, string>; groups: Group[] }> {
  const byPath = new Map(managed.map((skill) => [skill.path, skill]))
  const byName = Map.groupBy(managed, (skill) => skill.link_name)
  const owners = new Map<Seen, string>()
  const places: Group[] = []
  for (const [realPath, sightings] of Map.groupBy(seen, (each) => each.realPath)) {
    const owner = byPath.get(realPath)
    if (owner) for (const each of sightings) owners.set(each, owner.uid)
    else
      places.push(
        sightings.sort((a, b) => Number(pathOf(b) === realPath) - Number(pathOf(a) === realPath)) as Group,
      )
  }

  const groups: Group[] = []
  for (const namesakes of Map.groupBy(places, ([first]) => scopeOf(first)).values()) {
    const { folder, linkName } = namesakes[0]?.[0] ?? {}
    const rivals = (byName.get(linkName ?? '') ?? []).filter(
      (skill) => folder?.kind === 'found' && !skill.missing && skill.project === folder.project,
    )
    const needsComparing = namesakes.length > 1 || rivals.length > 0
    for (const [content, copies] of Map.groupBy(namesakes, ([first]) => needsComparing && contentOf(first))) {
      const twin = rivals.find((skill) => skill.tree_hash === content)
      if (twin) for (const each of copies.flat()) owners.set(each, twin.uid)
      else groups.push(copies.flat() as Group)
    }
    await ctx.job.step('skills', groups.length, places.length)
  }
  return { owners, groups }
}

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
  const main = group.find(({ realPath }) => realPath === row?.path) ?? group[0]
  const { kind, project, plugin, dir } = main.folder
  const place = { kind, path: main.realPath, link_name: main.linkName, project, source_url: plugin ?? dir }
  const mutable = flag(kind === 'found')
  return row ? { ...recordOf(row), ...place, mutable } : newRecord(ctx, { id: '', ...place, mutable })
}

type Named = Pick<SkillRecord, 'id' | 'kind'>

/** Ids stay as they are unless they clash. Then the library keeps its own, and the found one says where it is. */
function assignIds(records: Map<Group, SkillRecord>, others: Named[]): void {
  const taken = new Set<string>()
  const take = (record: Named, id: string): void => {
    record.id = firstFree(id, (candidate) => taken.has(nameKey(candidate)))
    taken.add(nameKey(record.id))
  }
  const rank = ({ kind }: Named): number => ['library', 'linked', 'found', 'plugin', 'builtin'].indexOf(kind)
  for (const record of others.filter(({ kind }) => isManaged(kind)).sort((a, b) => rank(a) - rank(b)))
    take(record, record.id)

  const holdsPlainId = ([[seen], record]: [Group, SkillRecord]): number =>
    Number(record.id === plainIdOf(seen))
  const inOrder = [...records].sort((a, b) => rank(a[1]) - rank(b[1]) || holdsPlainId(b) - holdsPlainId(a))
  for (const [[seen], record] of inOrder) {
    const { project, label } = seen.folder
    const plain = plainIdOf(seen)
    take(record, taken.has(nameKey(plain)) ? `${plain}@${project ? basename(project) : label}` : plain)
  }
  for (const record of others.filter(({ kind }) => !isManaged(kind))) take(record, record.id)
}

function hasUserData(ctx: Context, row: SkillRow): boolean {
  if (row.pinned || row.note || row.tags !== '[]' || row.category_override) return true
  return ctx.db.get('SELECT 1 FROM sm_ratings WHERE skill_uid = ?', row.uid) !== undefined
}

function storeSightings(ctx: Context, owners: Map<Seen, string>): void {
  const stored = ctx.db.get<{ count: number }>('SELECT count(*) AS count FROM sm_sightings')?.count
  const isStored = ([{ previous, realPath, stamp }, uid]: [Seen, string]): boolean =>
    previous?.skill_uid === uid && previous.real_path === realPath && previous.stamp === stamp
  if (stored === owners.size && owners.entries().every(isStored)) return

  ctx.db.write(() => {
    ctx.db.run('DELETE FROM sm_sightings')
    for (const [{ folder, name, realPath, stamp }, uid] of owners) {
      const row: SightingRow = { dir: folder.dir, name, skill_uid: uid, real_path: realPath, stamp }
      ctx.db.run('INSERT INTO sm_sightings VALUES (@dir, @name, @skill_uid, @real_path, @stamp)', row)
      for (const dir of folder.aliases) rememberPath(ctx, join(dir, name), uid)
    }
  })
}

/** Lists the skills that lie in the tools' folders, where they are. Call under the lock. */
export async function rescanFound(
  ctx: Context,
  { current, alsoProjects = [] }: { current?: SkillPlace[]; alsoProjects?: string[] } = {},
): Promise<Pick<ScanReport, 'changedSkills' | 'skipped'>> {
  const skipped: ScanReport['skipped'] = []
  const seen = toolFolders(ctx, allTools(ctx), [...knownProjects(ctx), ...alsoProjects])
    .filter((folder) => !folder.overlapsLibrary)
    .flatMap((folder) => lookInto(ctx, folder, skipped))
  const managed = current ?? managedPlaces(ctx)
  const unmanaged = unmanagedSkills(ctx)

  const { owners, groups } = await sortOut(ctx, seen, managed)
  const claimed = claimRows(groups, unmanaged)
  const records = new Map(groups.map((group) => [group, recordFor(ctx, group, claimed.get(group))]))
  const vanished = [...new Set(unmanaged).difference(new Set(claimed.values()))]
  const remembered = vanished.filter((row) => hasUserData(ctx, row))
  const idsBefore = new Map([...managed, ...unmanaged].map(({ uid, id }) => [uid, id]))
  assignIds(records, [...managed, ...remembered])

  const unread: SkillRecord[] = []
  const changes: Parameters<typeof storeScanned>[1] = []
  for (const { uid, id } of managed) if (id !== idsBefore.get(uid)) changes.push([uid, { id }])
  for (const row of vanished)
    changes.push([row.uid, remembered.includes(row) ? { id: row.id, missing: 1 } : null])
  for (const [group, record] of records) {
    const row = claimed.get(group)
    if (!row || row.path !== record.path || looksChanged(row, 'quick')) unread.push(record)
    if (row && JSON.stringify(recordOf(row)) !== JSON.stringify(record)) changes.push([row.uid, record])
    for (const each of group) owners.set(each, record.uid)
  }

  const changed = storeScanned(ctx.db, changes)
  const readings = await rereadSkills(ctx, unread, (values) => {
    if (!idsBefore.has(values.uid)) storeDiscovered(ctx.db, values)
  })
  storeSightings(ctx, owners)
  return {
    changedSkills: unread.length + changed,
    skipped: [...skipped, ...readings.flatMap(({ trouble }) => trouble ?? [])],
  }
}
