import { dirname } from 'node:path'
import { TRIAL_VERSIONS, type TrialState, type TrialVersion } from '#shared/model/trials.ts'
import type { TrialRow } from '#core/foundation/db/rows.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { hashFolder } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import {
  CANARIES,
  releaseOf,
  servingCanary,
  snapshotFolder,
  markNotServing,
  type CanaryTrial,
} from '#core/services/candidates/canary.ts'
import { plannedRows } from './planned.ts'

export type EndState = Exclude<TrialState, 'running'>

/** Calls run the live folder again. If a handler wrote into a snapshot, the trash lists it. */
export function stopServing(draft: Draft, canary: CanaryTrial): void {
  draft.concerned.add(canary.skill_uid)
  markNotServing(draft, canary)
  const folderOf = (side: TrialVersion): string => snapshotFolder(draft.ctx.paths, canary, side)
  const around = dirname(dirname(folderOf('current')))
  const isWritten = TRIAL_VERSIONS.some(
    (side) => entryAt(folderOf(side)) && hashFolder(folderOf(side)) !== releaseOf(canary, side).treeHash,
  )
  if (isWritten) draft.notice('canary.filesInTrash')
  if (entryAt(around)) draft.trash(around, undefined, isWritten ? { record: null } : undefined)
}

/** Withdrawing leaves the skill's folder alone, and keeps calls on the previous release. */
export function endCanary(draft: Draft, trial: TrialRow, state: EndState): void {
  draft.concerned.add(trial.skill_uid)
  draft.update('sm_trials', trial, { state, ended_at: draft.ctx.now() })
  const canary = servingCanary(draft.ctx, { uid: trial.skill_uid })
  if (canary && state === 'promoted') stopServing(draft, canary)
}

/** Warns that a change to a skill does not reach its calls while they run a canary's snapshots. */
export function noticeCallsUnchanged(draft: Draft): void {
  if (draft.touched.size === 0 || draft.rows.some(({ table }) => table === 'sm_canaries')) return
  for (const canary of draft.ctx.db.all<CanaryTrial>(`${CANARIES} WHERE serves`))
    if (draft.touched.has(canary.skill_uid) && plannedRows(draft, 'sm_skills', { uid: canary.skill_uid })[0])
      draft.notice('canary.unserved', { skill: canary.name })
}
