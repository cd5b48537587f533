import { message, type Message } from '#shared/messages.ts'
import type { HealthAlert } from '#shared/model/health.ts'
import { DAY_MS } from '#shared/score.ts'
import { chanceOfErrors, type Count } from '#core/foundation/base/statistics.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { CANARIES, HOUR_MS, RAN, releaseOf, type CanaryTrial } from '#core/services/candidates/canary.ts'

/** A day hides a busy skill's bad hour, and an hour holds too few of a quiet skill's calls. */
const WINDOW_HOURS = [1, 24]
const USUAL_MS = 7 * DAY_MS
const FEWEST_ERRORS = 5
const FEWEST_USUAL_CALLS = 10
const MOST_CHANCE = 0.01

const ERROR = "(status = 'failed' OR degraded)"

const rateOf = ({ calls, errors }: Count): number => errors / calls

function jumpOf(ctx: Context, uid: string, hours: number): Message | undefined {
  const countIn = (from: number, to: number): Count =>
    ctx.db.get<Count>(
      `SELECT count(*) AS calls, total(${ERROR}) AS errors FROM sm_calls
       WHERE skill_uid = ? AND at > ? AND at <= ? AND ${RAN}`,
      uid,
      from,
      to,
    ) ?? { calls: 0, errors: 0 }
  const start = ctx.now() - hours * HOUR_MS
  const [recent, usual] = [countIn(start, ctx.now()), countIn(start - USUAL_MS, start)]
  if (recent.errors < FEWEST_ERRORS) return undefined
  const lately = message('health.lately', { count: hours, ...recent })
  if (usual.calls < FEWEST_USUAL_CALLS) return rateOf(recent) >= 0.5 ? lately : undefined
  return rateOf(recent) >= 2 * rateOf(usual) && chanceOfErrors(recent, usual) < MOST_CHANCE
    ? message('health.jump', { lately, ...usual })
    : undefined
}

/** The skills whose errors have jumped, and those that still run an older release because their canary was worse. */
export function healthAlerts(ctx: Context): HealthAlert[] {
  const alertOf = (uid: string, kind: HealthAlert['kind'], said: Message | undefined): HealthAlert[] => {
    const skill = said && skillByUid(ctx, uid)
    return said && skill ? [{ skill: skill.id, kind, said }] : []
  }
  const erring = ctx.db.all<{ uid: string }>(
    `SELECT DISTINCT skill_uid AS uid FROM sm_calls WHERE at > ? AND ${ERROR}`,
    ctx.now() - DAY_MS,
  )
  const withdrawn = ctx.db.all<CanaryTrial>(`${CANARIES} WHERE serves AND verdict = 'worse'`)
  return [
    ...erring.flatMap(({ uid }) =>
      alertOf(uid, 'errors', WINDOW_HOURS.map((hours) => jumpOf(ctx, uid, hours)).find(Boolean)),
    ),
    ...withdrawn.flatMap((canary) => {
      const [tag, old] = [releaseOf(canary, 'candidate').tag, releaseOf(canary, 'current').tag]
      return alertOf(canary.skill_uid, 'withdrawn', message('health.withdrawn', { tag, old }))
    }),
  ]
}
