import type { Context } from '#core/foundation/context/context.ts'
import { isSameTree } from '#core/foundation/trees/diff.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { storeUpdateState } from '#core/kernel/records/skill-rows.ts'
import { summaryOf } from '#core/kernel/skills/skills.ts'
import {
  findReinstalls,
  knownBase,
  markHandled,
  offerOf,
  recordUpdate,
  type Reinstall,
} from '#core/features/sources/reinstalled.ts'

const FLAGGED_WITHOUT_SOURCE = `SELECT uid FROM sm_skills
  WHERE origin IS NULL AND update_state = 'available' AND uid NOT IN (SELECT skill_uid FROM sm_updates)`

/** Shows a skill that another installer has written again as having an update. */
export async function followReinstalls(ctx: Context): Promise<void> {
  const lostNothing = (each: Reinstall): boolean =>
    each.overwritten !== undefined && isSameTree(each.overwritten, knownBase(ctx, each))
  const found = [...findReinstalls(ctx).values()]
  for (const { skill } of found.filter((each) => !lostNothing(each)))
    if (skill.update_state !== 'available' && skill.update_state !== 'conflict')
      storeUpdateState(ctx.db, skill.uid, 'available')
  const flagged = ctx.db.all<{ uid: string }>(FLAGGED_WITHOUT_SOURCE)
  for (const { uid } of flagged)
    if (!found.some(({ skill }) => skill.uid === uid)) storeUpdateState(ctx.db, uid, 'current')
  if (!found.some(lostNothing)) return
  // There is nothing to merge, but the next merge must start from this version.
  await runOperation(ctx, {}, (draft) => {
    const done = [...findReinstalls(ctx).values()].filter(lostNothing)
    for (const each of done) {
      recordUpdate(draft, each.skill, offerOf(ctx, each, undefined).origin, 'current')
      markHandled(draft, each)
      draft.about(each.skill)
    }
    draft.summary = summaryOf(
      'op.update',
      done.map(({ skill }) => skill),
    )
  })
}
