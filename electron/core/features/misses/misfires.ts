import type { Misfire } from '#shared/model/misses.ts'
import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { countUses } from '#core/services/usage/counting.ts'

/** People interrupt for many reasons, so it takes this many bad loads, and this share of all, to name a skill. */
const ENOUGH = { loads: 2, share: 0.25 }

/** The loads that a model chose by itself. */
const chosen = (
  among: string,
): string => `SELECT uid, count(*) AS loads, sum(interrupted AND NOT troubled) AS interrupted, sum(troubled) AS corrected
  FROM sm_uses ${among} loaded AND NOT typed AND at >= @since GROUP BY uid HAVING max(interrupted OR troubled)`

/** Of one skill, or of all. Worst first. */
export function findMisfires(ctx: Context, only?: string): Misfire[] {
  countUses(ctx)
  const badShare = ({ interrupted, corrected, loads }: Misfire): number => (interrupted + corrected) / loads
  const sql = chosen(only ? 'INDEXED BY sm_uses_skill WHERE uid = @only AND' : 'INDEXED BY sm_uses_at WHERE')
  return ctx.db
    .all<Omit<Misfire, 'skill'> & { uid: string }>(sql, {
      only,
      since: ctx.now() - USAGE_WINDOW_DAYS * DAY_MS,
    })
    .flatMap(({ uid, ...counts }): Misfire[] => {
      const skill = skillByUid(ctx, uid)
      return skill && !skill.missing ? [{ skill: skill.id, ...counts }] : []
    })
    .filter((each) => each.interrupted + each.corrected >= ENOUGH.loads && badShare(each) >= ENOUGH.share)
    .sort((a, b) => badShare(b) - badShare(a) || a.skill.localeCompare(b.skill))
}
