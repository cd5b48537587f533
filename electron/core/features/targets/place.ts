import { join } from 'node:path'
import type { LinkMode } from '#shared/model/targets.ts'
import type { PlacementRow, SkillRecord } from '#core/foundation/db/rows.ts'
import { hashOfCopy, planCopy, runCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import type { Draft, Fill } from '#core/kernel/journal/draft.ts'
import { linkTargetOf } from '#core/kernel/reading/given-path.ts'
import { ownershipOf, pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { forgetPlacement, recordPlacement } from '#core/kernel/records/placement-rows.ts'

type Placeable = Pick<SkillRecord, 'uid' | 'id' | 'path' | 'given_path'>

/** Everything but `.git`, which would make the copy a repository of its own inside a project. */
export const withoutGit = ({ items, skipped }: CopyPlan): CopyPlan => ({
  items: items.filter(({ path }) => !path.split('/').includes('.git')),
  skipped,
})

export const planTrackedCopy = (folder: string, bounds: string | null = null): CopyPlan =>
  withoutGit(planCopy(folder, bounds))

export interface Copy {
  treeHash: string
  fill: Fill
}

export const copyFrom = (plan: CopyPlan): Copy => ({
  treeHash: hashOfCopy(plan),
  fill: (to) => runCopy(plan, to),
})

export const trackedCopyOf = (folder: string): Copy => copyFrom(planTrackedCopy(folder))

/**
 * A folder that takes no links gets a copy, whatever `wanted` says. A copy is made before the first step, so pass
 * `copy` if the draft moves or changes the skill.
 */
export function place(
  draft: Draft,
  skill: Placeable,
  dir: string,
  name: string,
  wanted: LinkMode,
  copy?: () => Copy | undefined,
): void {
  const path = join(dir, name)
  const mode = draft.canLinkIn(dir) ? wanted : 'copy'
  let written = linkTargetOf(skill)
  if (mode === 'link') draft.link(path, written, skill.id)
  else {
    const { treeHash, fill } = copy?.() ?? trackedCopyOf(skill.path)
    draft.place({ action: 'copy', path, from: skill.path, skill: skill.id }, fill, treeHash)
    written = treeHash
  }
  recordPlacement(draft, { dir, name, skill_uid: skill.uid, mode, written })
}

/** Takes away our link or copy. Whatever else is there by now stays, and is no longer counted as ours. */
export function takeAway(draft: Draft, placement: PlacementRow, skill: string | undefined): void {
  const path = pathOfPlacement(placement)
  const ownership = ownershipOf(draft.ctx, path, placement)
  if (ownership === 'ours' && placement.mode === 'link') draft.unlink(path, skill, placement.written)
  else if (ownership === 'ours') draft.trashCopy(path, skill)
  else if (ownership !== 'vacant')
    draft.notice(ownership === 'edited' ? 'notice.editedCopyKept' : 'notice.foreignKept', { path })
  forgetPlacement(draft, placement)
}

/** `takeAway`, for what follows from a change in the library. That leaves a locked project alone. */
export function unplace(draft: Draft, placement: PlacementRow, skill: string | undefined): void {
  if (placement.pinned) draft.notice('pin.stays', { path: pathOfPlacement(placement) })
  else takeAway(draft, placement, skill)
}
