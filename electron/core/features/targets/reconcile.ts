import { dirname, join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { Refusal } from '#shared/errors.ts'
import type { LinkMode } from '#shared/model/targets.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { parseList, type PlacementRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, existingRealPath, isFolder, isInside } from '#core/foundation/disk/locate.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { scriptsIn, type Script } from '#core/foundation/trees/scripts.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownershipOf, placementsIn } from '#core/kernel/reading/ownership.ts'
import { isReinstalledAt } from '#core/kernel/reading/reinstalls.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { overlapsLibrary } from '#core/kernel/tools/folders.ts'
import { aliasOf } from '#core/services/candidates/running.ts'
import { holdPins } from './pins.ts'
import { Conflicts, type ConflictChoices } from './conflicts.ts'
import { excludeFromGit } from './git-exclude.ts'
import { type Layout, type Target, saveTarget } from './layout.ts'
import { faultOfLink, scriptNeedingOwnFolder, describeFault } from './link-or-copy.ts'
import { place, trackedCopyOf, unplace } from './place.ts'
import { arrivingFolders, placedByDraft } from './planned-layout.ts'

/** A skill that stays in its folder needs no link of ours if it is at `path`, or the user's own link leads to it. */
const isAlreadyThere = (skill: SkillRow, path: string): boolean =>
  skill.kind === 'linked' && existingRealPath(path) === skill.path

export function isCurrent(placement: PlacementRow, skill: SkillRow): boolean {
  if (placement.mode === 'copy') return placement.written === trackedCopyOf(skill.path).treeHash
  return (
    placement.written === skill.path || existingRealPath(join(placement.dir, placement.name)) === skill.path
  )
}

interface FolderPlan {
  draft: Draft
  layout: Layout
  dir: string
  conflicts: Conflicts
  /** The skills that may be placed or refreshed. Others that are wanted are only left alone. */
  placeable: Set<string>
  /** By a skill's folder. Every tool's folder in the operation shares this, so that each skill is read once. */
  scripts: Map<string, Script[]>
  /** Where to read the skills that the same plan brings into the library. */
  arriving: Map<string, string>
}

function scriptsOf({ scripts, arriving, layout }: FolderPlan, { path }: SkillRow): Script[] {
  const found =
    scripts.get(path) ?? layout.arriving.get(path)?.scripts() ?? scriptsIn(arriving.get(path) ?? path)
  scripts.set(path, found)
  return found
}

/** One skill for each name. The one already in place keeps the name; the rest are conflicts. */
function settleNames(plan: FolderPlan, wanted: SkillRow[], present: PlacementRow[]): Map<string, SkillRow> {
  const placed = new Set(present.map((placement) => placement.skill_uid))
  const seniority = ({ uid }: SkillRow): number => Number(placed.has(uid)) + Number(!plan.placeable.has(uid))
  const byName = new Map<string, SkillRow>()
  const byFolded = new Map<string, SkillRow>()
  for (const skill of wanted.toSorted((a, b) => seniority(b) - seniority(a))) {
    // Even on Linux the folder may ignore case, so only what is already there may differ by that alone.
    const holder = placed.has(skill.uid)
      ? byName.get(nameKey(skill.link_name))
      : byFolded.get(fold(skill.link_name))
    if (!holder) {
      byName.set(nameKey(skill.link_name), skill)
      byFolded.set(fold(skill.link_name), skill)
    } else if (plan.placeable.has(skill.uid)) {
      plan.conflicts.skipOnly(join(plan.dir, skill.link_name), skill, 'conflict.sameName', holder.id)
    }
  }
  return byName
}

/** Through a link, `../name` leads into the library. If that is another skill than the tool's, a copy is needed. */
function missesItsSibling(skill: SkillRow, holders: Map<string, SkillRow>): boolean {
  return (
    skill.kind === 'library' &&
    parseList(skill.siblings).some((name) => {
      const sibling = holders.get(nameKey(name))
      return sibling !== undefined && sibling.path !== join(dirname(skill.path), name)
    })
  )
}

/** A link, unless a script would not work through one. A link that the user made stays as it is. */
function modeForScripts(
  plan: FolderPlan,
  skill: SkillRow,
  holders: Map<string, SkillRow>,
  placement?: PlacementRow,
): LinkMode {
  if (placement?.adopted) return 'link'
  const { draft, dir } = plan
  const name = placement?.name ?? skill.link_name
  const fault = faultOfLink(skill, dir, name, { arriving: holders, scripts: scriptsOf(plan, skill) })
  if (!fault || (!placement && isAlreadyThere(skill, join(dir, name)))) return 'link'
  if (placement?.mode === 'copy') return 'copy'
  draft.notices.push(describeFault(skill, fault))
  return fault.copyWorks ? 'copy' : 'link'
}

/** Returns false if the skill could not be placed. */
function ensurePlaced(plan: FolderPlan, skill: SkillRow, mode: LinkMode, placement?: PlacementRow): boolean {
  const { draft, dir, conflicts } = plan
  const name = placement?.name ?? skill.link_name
  const path = join(dir, name)
  const ownership = !placement && draft.isVacant(path) ? 'vacant' : ownershipOf(draft.ctx, path, placement)

  if (skill.missing) {
    draft.notice('notice.missingSkipped', { skill: skill.id })
    return true
  }
  if (ownership === 'ours' && placement) {
    const isUsersOwn = placement.adopted === 1 && skill.kind === 'linked'
    if (placement.mode === mode && (isUsersOwn || isCurrent(placement, skill))) return true
    unplace(draft, placement, skill.id)
  } else if (ownership !== 'vacant') {
    if (isAlreadyThere(skill, path)) return true
    if (placement && isReinstalledAt(draft.ctx, skill, dir, name)) {
      draft.notice('notice.updateReinstalled', { skill: skill.id, path })
      return true
    }
    if (!conflicts.clear(dir, name, skill, ownership === 'edited')) return ownership === 'edited'
  }
  if (mode === 'copy' && isInside(dir, skill.path))
    throw new Refusal('error.targetInsideSkill', { path: dir, skill: skill.id })
  draft.about(skill)
  const isUnreviewed = skill.approved_hash !== null && protectionOf(skill) === 'changed'
  if (isUnreviewed) draft.notice('error.reviewFirst', { skill: skill.id })
  const copyOfFolder = () => trackedCopyOf(plan.arriving.get(skill.path) ?? skill.path)
  place(draft, skill, dir, name, mode, plan.layout.arriving.get(skill.path)?.copy ?? copyOfFolder)
  return true
}

/** Makes one real folder hold the union of its targets' skills. Returns those that it cannot hold. */
async function reconcileFolder(plan: FolderPlan, emptied: Target[]): Promise<Set<string>> {
  const { draft, layout, dir, placeable } = plan
  const targets = layout.targets.filter((target) => target.dir === dir)
  const held = holdPins(plan, targets, emptied)
  // A new skill gets another uid each time that it is planned, and the plan must come out the same.
  const unpinned = layout
    .skillsOf(new Set(targets.flatMap(({ applied }) => applied)).difference(held.uids))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
  const crowded = unpinned.filter(({ link_name }) => held.names.has(fold(link_name)))
  for (const skill of crowded) plan.conflicts.skipOnly(join(dir, skill.link_name), skill, 'pin.nameHeld')
  const wanted = unpinned.filter((skill) => !crowded.includes(skill))
  const copied = new Set(
    targets.flatMap(({ mode, applied }) => (mode === 'copy' || !draft.canLinkIn(dir) ? applied : [])),
  )
  const present = [...placementsIn(draft.ctx, dir).values()].filter(
    ({ pinned, skill_uid }) => !pinned && !held.uids.has(skill_uid),
  )
  // A trial manages its own links, including those that replace the live skill's.
  const placements = present.filter(({ trial }) => trial === null)
  const trialLinks = present.filter(({ trial }) => trial !== null)
  const onTrial = ({ uid, link_name }: SkillRow): boolean =>
    trialLinks.some(({ skill_uid, name }) => skill_uid === uid && name !== aliasOf({ name: link_name }))
  const byName = settleNames(plan, wanted, present)
  const holders = new Set(byName.values())
  const skipped = new Set(
    unpinned.filter((skill) => !holders.has(skill) && placeable.has(skill.uid)).map(({ uid }) => uid),
  )

  const wantedUids = new Set(wanted.map(({ uid }) => uid))
  for (const placement of placements.filter(({ skill_uid }) => !wantedUids.has(skill_uid))) {
    const skill = layout.skills.get(placement.skill_uid)
    if (skill) draft.about(skill)
    unplace(draft, placement, skill?.id)
  }

  const bySkill = Map.groupBy(placements, (placement) => placement.skill_uid)
  const reserved = (layout.folderAt(dir)?.readers ?? []).flatMap(
    ({ id }) => findClient(id)?.skillRules?.reservedNames ?? [],
  )
  const placed = placedByDraft(draft, dir)
  const toPlace = [...holders].filter(
    (skill) => placeable.has(skill.uid) && !placed.has(skill.uid) && !onTrial(skill),
  )
  for (const [index, skill] of toPlace.entries()) {
    const path = join(dir, skill.link_name)
    const isNew = !bySkill.has(skill.uid) && !skill.missing && !isAlreadyThere(skill, path)
    const script = isNew
      ? scriptNeedingOwnFolder(skill, dir, { arriving: byName, scripts: scriptsOf(plan, skill) })
      : undefined
    if (script || reserved.includes(skill.link_name)) {
      plan.conflicts.skipOnly(path, skill, script ? 'conflict.needsOwnFolder' : 'conflict.reserved', script)
      skipped.add(skill.uid)
      continue
    }
    if (!copied.has(skill.uid) && missesItsSibling(skill, byName)) {
      copied.add(skill.uid)
      draft.notice('notice.copiedForSibling', { skill: skill.id })
    }
    for (const placement of bySkill.get(skill.uid) ?? [undefined]) {
      const mode = copied.has(skill.uid) ? 'copy' : modeForScripts(plan, skill, byName, placement)
      if (!ensurePlaced(plan, skill, mode, placement)) skipped.add(skill.uid)
    }
    await draft.ctx.job.step('skills', index, toPlace.length)
  }
  return skipped
}

function assertUsable({ ctx }: Draft, { dir }: Target): void {
  if (overlapsLibrary(ctx, dir))
    throw new Refusal('error.targetOverlapsLibrary', { path: dir, library: ctx.paths.root })
  if (entryAt(dir) && !isFolder(dir)) throw new Refusal('error.notAFolder', { path: dir })
}

/**
 * Plans the disk changes that make the folders of `targets` match the layout, and saves those targets.
 * `placeable` gives the skills that may be placed or refreshed for a target: none, to only take away.
 * The `emptied` targets lose their pinned copies too.
 */
export async function reconcile(
  draft: Draft,
  layout: Layout,
  targets: Target[],
  placeable: (target: Target) => string[],
  { emptied = [], ...choices }: ConflictChoices & { emptied?: Target[] } = {},
): Promise<void> {
  const conflicts = new Conflicts(draft, layout, choices)
  const scripts = new Map<string, Script[]>()
  const arriving = arrivingFolders(draft)
  for (const [dir, sharing] of Map.groupBy(targets, (target) => target.dir)) {
    const uids = new Set(sharing.flatMap(placeable))
    if (uids.size > 0) for (const target of sharing) assertUsable(draft, target)
    const skipped = await reconcileFolder(
      {
        draft,
        layout,
        dir,
        conflicts,
        placeable: uids,
        scripts,
        arriving,
      },
      emptied,
    )
    for (const target of sharing) {
      target.applied = target.applied.filter((uid) => !skipped.has(uid))
      saveTarget(draft, target)
    }
    if (sharing.some(({ project }) => project !== null)) excludeFromGit(draft, dir)
  }
  const lifecycle = await draft.ctx.loadLifecycle()
  await lifecycle.afterRelink(draft)
}
