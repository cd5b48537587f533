import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { clientIds } from '#core/foundation/clients/registry.ts'
import type { PlacementRow, SightingRow, SkillRow } from '#core/foundation/db/rows.ts'
import { isFolder, isInside, isReadable, listFolder } from '#core/foundation/disk/locate.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { planCopy } from '#core/foundation/trees/copy.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { noticeKeptData } from '#core/kernel/manifests/data-folder.ts'
import { ownershipOf, pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { forgetPlacement } from '#core/kernel/records/placement-rows.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { aliasOf } from '#core/services/candidates/running.ts'
import { withdrawReading } from '#core/features/connections/allow-read.ts'
import { disconnect } from '#core/features/connections/connect.ts'
import { listTrash } from '#core/features/library/trash.ts'
import { withdrawAllSwitches } from '#core/features/targets/levers.ts'
import { plannedFolder } from '#core/features/targets/follow-copies.ts'
import { excludeFromGit } from '#core/features/targets/git-exclude.ts'
import { Layout, forgetTarget } from '#core/features/targets/layout.ts'
import { unplace } from '#core/features/targets/place.ts'
import { isCurrent } from '#core/features/targets/reconcile.ts'
import { withdrawSkillCommands } from '#core/features/targets/skill-commands.ts'
import { surroundingsOf } from '#core/features/targets/surroundings.ts'
import { allPlacements, updateExcludes } from '#core/features/targets/withdraw.ts'
import { retireEditedCopy } from '#core/features/trials/copies.ts'
import { endTrial, plannedTrials } from '#core/features/trials/follow.ts'
import { forgetPin, storedPins } from '#core/features/targets/pins.ts'
import {
  ejectedFolder,
  handBack,
  handBackFile,
  hasInstallationsOf,
  placeIndependentCopy,
  planCopies,
} from './hand-back.ts'
import { foldersOfReturningPlugins } from './returning-plugins.ts'

function staysAsItIs(draft: Draft, placement: PlacementRow, skill: SkillRow): boolean {
  if (placement.mode === 'copy') return skill.missing === 1 || isCurrent(placement, skill)
  if (isInside(skill.path, draft.ctx.paths.skills)) return false
  // The link leads to the user's own folder, and a copy would be cut off from what lies around that.
  const { neighbours, isLostAt } = surroundingsOf(skill.path)
  const needsItsPlace = neighbours.length > 0 || isLostAt(pathOfPlacement(placement))
  if (needsItsPlace) draft.notice('notice.linkKept', { path: pathOfPlacement(placement), skill: skill.id })
  return needsItsPlace || placement.adopted === 1
}

/** True for a trial's link that stands where the live skill would otherwise be. */
const standsIn = (layout: Layout, { dir, name }: PlacementRow, skill: SkillRow): boolean =>
  name !== aliasOf({ name: skill.link_name }) && layout.targetsWanting(dir, skill.uid).length > 0

/** The candidate must not stay behind as the skill. The live one takes its place, with the new files of that copy. */
function replaceEditedCandidate(draft: Draft, placement: PlacementRow, skill: SkillRow): void {
  const path = pathOfPlacement(placement)
  retireEditedCopy(draft, path, skill)
  forgetPlacement(draft, placement)
  const live = plannedFolder(draft, skill)
  if (live) draft.place({ action: 'copy', path, from: skill.path, skill: skill.id }, live.fill, live.treeHash)
  else placeIndependentCopy(draft, skill.path, path, skill.id)
}

function reportOthersLinks(draft: Draft): void {
  for (const { dir, name, real_path } of draft.ctx.db.all<SightingRow>('SELECT * FROM sm_sightings')) {
    if (isInside(real_path, draft.ctx.paths.skills))
      draft.notice('notice.foreignLinkIntoLibrary', { path: join(dir, name) })
  }
}

/** Copies out what no tool has, because it would be lost if the user then deletes the library. */
async function handBackTheRest(
  draft: Draft,
  layout: Layout,
  handedBack: Set<string>,
  editedCandidates: string[],
): Promise<void> {
  const inLibrary = [...layout.skills.values()].filter(
    ({ path }) => isInside(path, draft.ctx.paths.skills) && isFolder(path),
  )
  const rest = inLibrary.filter(({ uid }) => !handedBack.has(uid))
  for (const skill of rest) draft.about(skill)
  const ids = new Map(inLibrary.map(({ path, id }) => [path, id]))
  // What the user has put among the skills, such as drafts.
  const others = listFolder(draft.ctx.paths.skills)
    .filter(
      (entry) =>
        (entry.isDirectory() || (entry.isFile() && isContent(entry.name))) && !entry.name.startsWith('.'),
    )
    .map(({ name }) => join(draft.ctx.paths.skills, name))
    .filter((path) => !ids.has(path) && !inLibrary.some((skill) => isInside(skill.path, path)))
  const copies = await planCopies(draft, [
    ...rest.map(({ path }) => path),
    ...others.filter(isFolder),
    ...editedCandidates,
  ])
  const unreadable = inLibrary
    .flatMap(({ path }) => (copies.get(path)?.copy ?? planCopy(path, null)).skipped)
    .find((path) => !isReadable(path))
  if (unreadable) throw new Refusal('error.ejectUnreadable', { path: unreadable })
  for (const file of others.filter((path) => !isFolder(path))) handBackFile(draft, file)
  await handBack(draft, copies, ids)
  const count = listTrash(draft.ctx).filter(({ skill }) => skill !== null).length
  if (count > 0) draft.notice('notice.trashStays', { count })
}

/** Leaves every skill as a real folder outside the library, and disconnects every tool. The library stays as it is. */
export async function planEject(draft: Draft): Promise<void> {
  const layout = new Layout(draft.ctx)
  const placements = allPlacements(draft.ctx)
  const handedBack = new Set<string>()
  const editedCandidates: string[] = []
  const returning = foldersOfReturningPlugins(draft, layout)
  const comesWithPlugin = (uid: string, path: string) => returning.get(uid)?.includes(dirname(path))
  for (const [index, placement] of placements.entries()) {
    await draft.ctx.job.step('skills', index, placements.length)
    const path = pathOfPlacement(placement)
    const skill = layout.skills.get(placement.skill_uid)
    if (skill) draft.about(skill)

    if (placement.pinned) {
      forgetPlacement(draft, placement)
      continue
    }
    const onTrial = placement.trial !== null
    const ownership = ownershipOf(draft.ctx, path, placement)
    const isEditedCandidate = onTrial && ownership === 'edited'
    if (isEditedCandidate) editedCandidates.push(path)
    if (onTrial && !(skill && standsIn(layout, placement, skill))) continue

    const hasFiles = skill !== undefined && isFolder(skill.path)
    if (isEditedCandidate) {
      if (hasFiles) replaceEditedCandidate(draft, placement, skill)
      continue
    }
    const isOurs = ownership === 'ours'
    if (isOurs && skill && comesWithPlugin(skill.uid, path)) unplace(draft, placement, skill.id)
    else if (!isOurs || (hasFiles && staysAsItIs(draft, placement, skill))) {
      if (isOurs && onTrial && skill && placement.mode === 'link') {
        draft.unlink(path, skill.id, placement.written)
        draft.link(path, skill.path, skill.id)
      }
      if (isOurs && hasFiles && hasInstallationsOf(skill.path, path)) handedBack.add(skill.uid)
      forgetPlacement(draft, placement)
    } else if (hasFiles) {
      handedBack.add(skill.uid)
      unplace(draft, placement, skill.id)
      placeIndependentCopy(draft, skill.path, path, skill.id)
    } else if (placement.mode === 'link') {
      unplace(draft, placement, skill?.id)
      draft.notice('notice.missingSkipped', { skill: skill?.id ?? placement.name })
    } else forgetPlacement(draft, placement)
  }

  for (const { path, uid } of withdrawSkillCommands(draft)) {
    const skill = layout.skills.get(uid)
    if (!skill || isHeld(skill) || !isFolder(skill.path) || !draft.isVacant(path)) continue
    if (comesWithPlugin(uid, path)) continue
    draft.about(skill)
    handedBack.add(uid)
    placeIndependentCopy(draft, skill.path, path, skill.id)
  }
  await handBackTheRest(draft, layout, handedBack, editedCandidates)
  reportOthersLinks(draft)
  noticeKeptData(draft, layout.skills.values())
  updateExcludes(draft, layout, placements)
  // A project that has moved keeps our lines, though no link there is on record.
  for (const { dir, project } of layout.folders) if (project && isFolder(dir)) excludeFromGit(draft, dir)
  for (const target of layout.targets) forgetTarget(draft, target)
  for (const pin of storedPins(draft.ctx)) forgetPin(draft, pin)
  for (const trial of plannedTrials(draft)) endTrial(draft, trial, 'withdrawn')
  for (const tool of clientIds('connection')) await disconnect(draft, tool)
  withdrawReading(draft)
  withdrawAllSwitches(draft)
  draft.summary = message('op.eject')
  draft.consent('consent.eject', { path: draft.ctx.paths.root, folder: ejectedFolder(draft.ctx.paths) })
}
