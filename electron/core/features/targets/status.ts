import { join } from 'node:path'
import type { TargetEntry, TargetStatus } from '#shared/model/targets.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow, SkillRow } from '#core/foundation/db/rows.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { isFolder, isInaccessible, peekFolder } from '#core/foundation/disk/locate.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { isGlobalAlias } from '#core/kernel/reading/global-aliases.ts'
import { ownershipOf, pathOfPlacement, placementsIn } from '#core/kernel/reading/ownership.ts'
import { sightingsIn } from '#core/kernel/reading/sightings.ts'
import { knownProjects, ownDirOf } from '#core/kernel/tools/catalogue.ts'
import type { ToolFolder } from '#core/kernel/tools/folders.ts'
import { Layout, type Target } from './layout.ts'
import { scriptNeedingOwnFolder } from './link-or-copy.ts'
import { withoutGuard } from './pins.ts'
import { isCurrent } from './reconcile.ts'
import { Resolver } from './resolve-presets.ts'
import { summariseList } from './list-summary.ts'
import { ToolLists } from './tool-lists.ts'
import { mirrorsOf, worktreesLacking } from './worktree-links.ts'

export function stateOf(
  ctx: Context,
  placement: PlacementRow,
  skill: SkillRow | undefined,
): TargetEntry['state'] {
  const path = pathOfPlacement(placement)
  const ownership = ownershipOf(ctx, path, placement)
  if (ownership !== 'ours')
    return ({ vacant: 'absent', edited: 'edited', foreign: 'unmanaged' } as const)[ownership]
  if (placement.trial !== null) return isFolder(path) ? 'trial' : 'broken'
  const current = skill !== undefined && !skill.missing && isCurrent(withoutGuard(ctx, placement), skill)
  if (placement.pinned) return current ? 'pinned' : 'pinned-behind'
  if (placement.mode === 'copy') return current ? 'copied' : 'stale'
  return current && isFolder(path) ? 'linked' : 'broken'
}

/** With `uid`, only that skill's. */
export function entriesOf(layout: Layout, dir: string, uid?: string): TargetEntry[] {
  if (isInaccessible(dir)) return []
  const placements = placementsIn(layout.ctx, dir)
  const sightings = sightingsIn(layout.ctx, dir)
  const vendorNames = layout.folderAt(dir)?.vendorNames ?? []
  const onDisk = peekFolder(dir)
    .flatMap((entry) => (entry.isFile() ? [] : entry.name))
    .filter((name) => isContent(name) && !name.startsWith('.') && !vendorNames.includes(name))
    .filter((name) => !isGlobalAlias(dir, name))
  const uidAt = (name: string) => (sightings.get(name) ?? placements.get(name))?.skill_uid
  const names = [...new Set([...placements.keys(), ...sightings.keys(), ...onDisk])]
  return (uid ? names.filter((name) => uidAt(name) === uid) : names).sort().map((name) => {
    const placement = sightings.has(name) ? undefined : placements.get(name)
    const skill = layout.skills.get(uidAt(name) ?? '')
    const inPlace = skill?.kind === 'linked' && skill.path === sightings.get(name)?.real_path
    const state = placement ? stateOf(layout.ctx, placement, skill) : inPlace ? 'in-place' : 'unmanaged'
    const id = placement && state === 'unmanaged' ? null : (skill?.id ?? null)
    return { name, path: join(dir, name), skill: id, state }
  })
}

/**
 * True if applying again would add or remove something. Skills that would only be skipped do not count. Nor does a
 * sibling that the tool never had, as after adopting a skill that names another tool's.
 */
export function isOutdated(layout: Layout, resolver: Resolver, target: Target): boolean {
  const resolved = new Set(resolver.forTarget(target))
  const applied = new Set(layout.skillsOf(target.applied).map(({ uid }) => uid))
  const isAskedFor = ({ uid }: SkillRow): boolean =>
    applied.has(uid) ||
    target.on.includes(uid) ||
    target.presets
      .flatMap((each) => resolver.presets.get(each) ?? [])
      .some(
        (preset) =>
          (resolver.forPreset(preset, target.project, target.off).get(uid) ?? 'sibling') !== 'sibling',
      )
  const present = new Set(peekFolder(target.dir).map(({ name }) => nameKey(name)))
  // A pinned copy keeps the name that the skill had when it was locked.
  const placed = new Set(
    placementsIn(layout.ctx, target.dir)
      .values()
      .flatMap((each) => (each.pinned ? [each.skill_uid] : [])),
  )
  const hasRoom = (skill: SkillRow): boolean =>
    !skill.missing &&
    !placed.has(skill.uid) &&
    !present.has(nameKey(skill.link_name)) &&
    !scriptNeedingOwnFolder(skill, target.dir)
  return !applied.isSubsetOf(resolved) || layout.skillsOf(resolved).filter(hasRoom).some(isAskedFor)
}

/** One target for each installed tool, and for each project where it has a folder. A folder that is part of a tool has none. */
export function shownTargets(layout: Layout): Target[] {
  const projects = knownProjects(layout.ctx)
  for (const tool of layout.tools.filter(({ installed, folderOnly }) => installed && !folderOnly)) {
    if (tool.globalDir) layout.target(tool, null)
    const parts = layout.tools.filter(({ partOf }) => partOf === tool.id)
    for (const project of projects)
      if ([tool, ...parts].some((each) => isFolder(ownDirOf(each, project) ?? '')))
        layout.target(tool, project)
  }
  const parts = new Set(layout.targets.flatMap((target) => layout.partsOf(target)))
  return layout.targets
    .filter((target) => !parts.has(target))
    .sort(
      (a, b) => (a.project ?? '').localeCompare(b.project ?? '') || a.tool.name.localeCompare(b.tool.name),
    )
}

/** The folders besides the target's own through which skills reach its tool. */
export const otherFoldersOf = (lists: ToolLists, { tool, project, dir }: Target): ToolFolder[] =>
  lists
    .foldersOf(tool, project)
    .filter((folder) => folder.dir !== dir && folder.kind !== 'builtin' && folder.readers.includes(tool))

export function listTargets(ctx: Context): TargetStatus[] {
  const layout = new Layout(ctx)
  const shown = shownTargets(layout)
  const resolver = new Resolver(layout)
  const lists = new ToolLists(layout)
  const mirrors = mirrorsOf(ctx)
  const idsOf = (uids: Iterable<string>): string[] => layout.skillsOf(new Set(uids)).map(({ id }) => id)
  const presetsOf = (targets: Target[]): string[] =>
    [...new Set(targets.flatMap(({ presets }) => presets))].flatMap(
      (uid) => resolver.presets.get(uid)?.name ?? [],
    )
  const entries = new Map(
    [...new Set(layout.targets.map(({ dir }) => dir))].map((dir) => [dir, entriesOf(layout, dir)]),
  )

  return shown.map((target) => {
    const { tool, project, dir, mode } = target
    const parts = layout.partsOf(target)
    const own = [target, ...layout.secondFoldersOf(target)]
    return {
      tool: tool.id,
      toolName: tool.name,
      project,
      dir,
      mode,
      presets: presetsOf(own),
      sharedPresets: presetsOf(parts.filter((part) => part.dir === dir)),
      on: idsOf(own.flatMap(({ on }) => on)),
      off: idsOf(own.flatMap(({ off }) => off)),
      outdated: own.some((each) => isOutdated(layout, resolver, each)),
      entries: own.flatMap((each) => entries.get(each.dir) ?? []),
      worktreesLacking: worktreesLacking(
        mirrors.filter(({ source }) => own.some((each) => each.dir === source)),
      ),
      alsoReadBy: (layout.folderAt(dir)?.readers ?? [])
        .filter((reader) => reader !== tool)
        .map(({ name }) => name),
      alsoSees: otherFoldersOf(lists, target)
        .map((folder) => ({
          dir: folder.dir,
          skills: idsOf(lists.contents.get(folder.dir)?.values() ?? []),
          ...(folder.inPackage && { inPackage: true as const }),
        }))
        .filter(({ skills }) => skills.length > 0),
      ...summariseList(lists, tool, project),
    }
  })
}
