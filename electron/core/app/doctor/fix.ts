import { dirname } from 'node:path'
import { message } from '#shared/messages.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import { isFolder, isShut } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { updatePlacement } from '#core/kernel/records/placement-rows.ts'
import { overlapsLibrary } from '#core/kernel/tools/folders.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { connect } from '#core/features/connections/connect.ts'
import { listConnections } from '#core/features/connections/state.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { place, unplace } from '#core/features/targets/place.ts'
import { reportEffects } from '#core/features/targets/sight.ts'
import { stateOf } from '#core/features/targets/status.ts'
import { allPlacements, updateExcludes } from '#core/features/targets/withdraw.ts'
import { followTrials } from '#core/features/trials/follow.ts'
import { absentFolders, hasStaleIndex, mayMendLink, scriptBrokenBy } from './checks.ts'

/** Returns false if there is nothing that we may do. */
function mend(draft: Draft, layout: Layout, placement: PlacementRow): boolean {
  const skill = layout.skills.get(placement.skill_uid)
  const state = stateOf(placement, skill)
  const hasSource = skill !== undefined && !skill.missing
  const needsMending =
    state === 'absent' ||
    state === 'unmanaged' ||
    // A copy of a skill that has gone missing may be the last one.
    (state === 'stale' && hasSource) ||
    (state === 'broken' && mayMendLink(placement, skill)) ||
    (state === 'linked' && scriptBrokenBy(placement, skill) !== undefined)
  if (!needsMending) return false

  const { dir, name, mode, adopted } = placement
  const isWanted =
    state !== 'absent' ||
    layout.targets.some((target) => target.dir === dir && isFolder(target.project ?? dirname(dir)))
  const returns = hasSource && isWanted && state !== 'unmanaged' && !overlapsLibrary(draft.ctx, dir)
  if (skill) draft.about(skill)
  unplace(draft, placement, skill?.id)
  if (!returns) return true
  place(draft, skill, dir, name, scriptBrokenBy(placement, skill) ? 'copy' : mode)
  if (adopted) updatePlacement(draft, placement, { adopted })
  return true
}

/** Mends only what is ours: our links, our unchanged copies, our connections and the card indexes. */
export async function planFix(draft: Draft): Promise<void> {
  const { ctx } = draft
  draft.summary = message('op.fix')
  const layout = new Layout(ctx)
  const absent = absentFolders(layout)
  const mended = allPlacements(draft).filter(
    (placement) =>
      !absent.has(placement.dir) &&
      !isShut(placement.dir) &&
      placement.trial === null &&
      mend(draft, layout, placement),
  )
  updateExcludes(draft, layout, mended)
  followTrials(draft, { always: true })
  reportEffects(draft, layout)
  for (const { tool, notes } of await listConnections(ctx)) {
    if (notes.length > 0 && notes.every(({ code }) => code === 'doctor.connectionPart'))
      await connect(draft, tool)
  }

  for (const skill of await refreshSkills(ctx, [...layout.skills.values()].filter(hasStaleIndex))) {
    draft.about(skill, { reread: true })
    updateCardIndex(draft, skill)
  }
}
