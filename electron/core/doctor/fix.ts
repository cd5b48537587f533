import { dirname } from 'node:path'
import { message } from '#shared/messages.ts'
import { isFolder, isShut } from '../disk/locate.ts'
import { refreshSkills } from '../library/reading.ts'
import type { Draft } from '../operations/draft.ts'
import type { PlacementRow } from '../storage/rows.ts'
import { Layout } from '../targets/layout.ts'
import { place, unplace } from '../targets/place.ts'
import { reportEffects } from '../targets/sight.ts'
import { stateOf } from '../targets/status.ts'
import { allPlacements, updateExcludes } from '../targets/withdraw.ts'
import { overlapsLibrary } from '../tools/folders.ts'
import { updateCardIndex } from '../zones/card-index.ts'
import { absentFolders, hasStaleIndex, mayMendLink, scriptBrokenBy } from './checks.ts'
import { connect } from '../connections/connect.ts'
import { listConnections } from '../connections/state.ts'
import { followTrials } from '../trials/follow.ts'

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
  if (adopted) draft.update('sm_placements', placement, { adopted })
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
  for (const { tool, notes } of listConnections(ctx)) {
    if (notes.length > 0 && notes.every(({ code }) => code === 'doctor.connectionPart')) connect(draft, tool)
  }

  for (const skill of await refreshSkills(ctx, [...layout.skills.values()].filter(hasStaleIndex))) {
    draft.about(skill, { reread: true })
    updateCardIndex(draft, skill)
  }
}
