import { join } from 'node:path'
import type { TargetEntry, TargetStatus } from '#shared/model/targets.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { isFolder, isInaccessible, peekFolder } from '#core/foundation/disk/locate.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { ownershipOf, pathOfPlacement, placementsIn } from '#core/kernel/reading/ownership.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import { knownProjects, ownDirOf } from '#core/kernel/tools/catalogue.ts'
import { Layout, type Target } from './layout.ts'
import { scriptNeedingOwnFolder } from './link-or-copy.ts'
import { isCurrent } from './reconcile.ts'
import { Resolver } from './resolve-presets.ts'
import { sizedList, type SizedList } from './sized-list.ts'
import { ToolLists } from './tool-lists.ts'
import { foldersReadBy, seenIn } from './visibility.ts'

function costOf({ entries, wanted, bundled, room }: SizedList): TargetStatus['cost'] {
  const own = entries.filter((entry) => entry.folder.kind !== 'builtin' && entry.wanted > 0)
  return {
    skills: own.length,
    tokens: own.reduce((sum, { tokens }) => sum + tokens, 0),
    characters: wanted - bundled,
    budgetCharacters: room && Math.max(room - bundled, 1),
  }
}

export function stateOf(placement: PlacementRow, skill: SkillRow | undefined): TargetEntry['state'] {
  const path = pathOfPlacement(placement)
  const ownership = ownershipOf(path, placement)
  if (ownership !== 'ours')
    return ({ vacant: 'absent', edited: 'edited', foreign: 'unmanaged' } as const)[ownership]
  if (placement.trial !== null) return isFolder(path) ? 'trial' : 'broken'
  const current = skill !== undefined && !skill.missing && isCurrent(placement, skill)
  if (placement.mode === 'copy') return current ? 'copied' : 'stale'
  return current && isFolder(path) ? 'linked' : 'broken'
}

function entriesOf(layout: Layout, dir: string): TargetEntry[] {
  if (isInaccessible(dir)) return []
  const placements = placementsIn(layout.ctx, dir)
  const sightings = sightingsIn(layout.ctx, dir)
  const vendorNames = layout.folderAt(dir)?.vendorNames ?? []
  const onDisk = peekFolder(dir)
    .flatMap((entry) => (entry.isFile() ? [] : entry.name))
    .filter((name) => isContent(name) && !name.startsWith('.') && !vendorNames.includes(name))
  return [...new Set([...placements.keys(), ...sightings.keys(), ...onDisk])].sort().map((name) => {
    const placement = sightings.has(name) ? undefined : placements.get(name)
    const skill = layout.skills.get((placement ?? sightings.get(name))?.skill_uid ?? '')
    const inPlace = skill?.kind === 'linked' && skill.path === sightings.get(name)?.real_path
    const state = placement ? stateOf(placement, skill) : inPlace ? 'in-place' : 'unmanaged'
    const id = placement && state === 'unmanaged' ? null : (skill?.id ?? null)
    return { name, path: join(dir, name), skill: id, state }
  })
}

/** True if applying again would add or remove something. Skills that would only be skipped do not count. */
export function isOutdated(layout: Layout, resolver: Resolver, target: Target): boolean {
  const resolved = new Set(resolver.forTarget(target))
  const applied = new Set(layout.skillsOf(target.applied).map(({ uid }) => uid))
  const present = new Set(peekFolder(target.dir).map(({ name }) => nameKey(name)))
  const hasRoom = (skill: SkillRow): boolean =>
    !skill.missing && !present.has(nameKey(skill.link_name)) && !scriptNeedingOwnFolder(skill, target.dir)
  return !applied.isSubsetOf(resolved) || layout.skillsOf(resolved).some(hasRoom)
}

export function listTargets(ctx: Context): TargetStatus[] {
  const layout = new Layout(ctx)
  const projects = knownProjects(ctx)
  for (const tool of layout.tools.filter(({ installed, folderOnly }) => installed && !folderOnly)) {
    if (tool.globalDir) layout.target(tool, null)
    for (const project of projects) if (isFolder(ownDirOf(tool, project) ?? '')) layout.target(tool, project)
  }
  const resolver = new Resolver(layout)
  const lists = new ToolLists(layout)
  const { contents } = lists
  const idsOf = (uids: Iterable<string>): string[] => layout.skillsOf(uids).map(({ id }) => id)
  const entries = new Map(
    [...new Set(layout.targets.map(({ dir }) => dir))].map((dir) => [dir, entriesOf(layout, dir)]),
  )

  return layout.targets
    .toSorted(
      (a, b) => (a.project ?? '').localeCompare(b.project ?? '') || a.tool.name.localeCompare(b.tool.name),
    )
    .map((target) => {
      const { tool, project, dir, mode } = target
      const others = foldersReadBy(layout, tool, project).filter(
        (folder) => folder.dir !== dir && folder.kind !== 'builtin',
      )
      return {
        tool: tool.id,
        toolName: tool.name,
        project,
        dir,
        mode,
        presets: target.presets.flatMap((uid) => resolver.presets.get(uid)?.name ?? []),
        on: idsOf(target.on),
        off: idsOf(target.off),
        outdated: isOutdated(layout, resolver, target),
        entries: entries.get(dir) ?? [],
        alsoReadBy: (layout.folderAt(dir)?.readers ?? [])
          .filter((reader) => reader !== tool)
          .map(({ name }) => name),
        alsoSees: others
          .map((folder) => ({ dir: folder.dir, skills: idsOf(seenIn(contents, [folder])) }))
          .filter(({ skills }) => skills.length > 0),
        cost: costOf(sizedList(lists, tool, project)),
      }
    })
}
