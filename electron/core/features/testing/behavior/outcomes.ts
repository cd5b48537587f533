import type { CaseResult } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag } from '#core/foundation/db/rows.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import type { Subject } from '../common/subject.ts'

/** Feeds a real agent's results into the success signal, for as long as the version that ran is the live one. */
export async function recordOutcomes(ctx: Context, { skill }: Subject, results: CaseResult[]): Promise<void> {
  if (!skill) return
  await ctx.lock.hold(ctx.job, async () => {
    const stored = skillByUid(ctx, skill.uid)
    const now = stored && (await refreshSkill(ctx, stored))
    // If it was edited meanwhile, nobody can say which version each case ran on.
    const unchanged = now?.tree_hash === skill.tree_hash && now.entry_hash === skill.entry_hash
    const counted = unchanged ? results.filter(({ verdict }) => verdict !== 'error') : []
    ctx.db.write(() => {
      for (const { case: id, verdict } of counted) {
        const values = [skill.uid, skill.tree_hash, skill.entry_hash, id, flag(verdict === 'pass')]
        ctx.db.run(
          'INSERT OR REPLACE INTO sm_case_outcomes (skill_uid, tree_hash, entry_hash, case_id, good) VALUES (?, ?, ?, ?, ?)',
          ...values,
        )
      }
    })
    await rescore(ctx)
  })
}
