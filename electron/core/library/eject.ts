import { message } from '#shared/messages.ts'
import { planCopy, runCopy } from '../disk/copy.ts'
import type { Draft } from '../operations/draft.ts'
import { keyOfTarget, Layout } from '../targets/layout.ts'
import { ownershipOf, pathOfPlacement } from '../targets/ownership.ts'
import { unplace } from '../targets/place.ts'
import { isCurrent } from '../targets/reconcile.ts'
import { allPlacements, updateExcludes } from '../targets/withdraw.ts'

/** Turns every link of ours into a real folder and lets go of every target. The library stays as it is. */
export async function planEject(draft: Draft): Promise<void> {
  const layout = new Layout(draft.ctx)
  const placements = allPlacements(draft)
  for (const [index, placement] of placements.entries()) {
    await draft.ctx.job.step('skills', index, placements.length)
    const path = pathOfPlacement(placement)
    const skill = layout.skills.get(placement.skill_uid)
    if (skill) draft.about(skill)

    const isOurs = ownershipOf(path, placement) === 'ours'
    const hasSource = skill !== undefined && !skill.missing
    const standsAlone =
      placement.mode === 'copy'
        ? !hasSource || isCurrent(placement, skill)
        : placement.adopted === 1 && skill?.kind === 'linked'
    if (!isOurs || standsAlone) {
      draft.delete('sm_placements', placement)
      continue
    }
    unplace(draft, placement, skill?.id)
    if (!hasSource) {
      draft.notice('notice.missingSkipped', { skill: skill?.id ?? placement.name })
      continue
    }
    const copy = planCopy(skill.path, null)
    draft.place({ action: 'copy', path, from: skill.path, skill: skill.id }, (to) => runCopy(copy, to))
  }

  updateExcludes(draft, layout, placements)
  for (const target of layout.targets) {
    draft.subjects.add(`folder:${target.dir}`)
    draft.delete('sm_targets', keyOfTarget(target))
  }
  draft.summary = message('op.eject')
  draft.consent('consent.eject', { path: draft.ctx.paths.root })
}
