import { Refusal } from '#shared/errors.ts'
import type { Figures, FiguresOverTime, SkillHealth } from '#shared/model/health.ts'
import type { Call } from '#shared/model/runnable.ts'
import { lastDays, dayOf } from '#core/foundation/base/days.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { healthAlerts } from './alerts.ts'

const LATEST_SHOWN = 10

const CALLS = `
  SELECT request_id AS requestId, id AS skill, version, at, caller, status, error, detail, degraded, attempts,
    milliseconds
  FROM sm_calls JOIN sm_skills ON uid = skill_uid`

const readCalls = ({ db }: Context, rest: string, ...values: (string | number)[]): Call[] =>
  db
    .all<Call>(`${CALLS} ${rest}`, ...values)
    .map((call) => Object.assign(call, { degraded: Boolean(call.degraded) }))

function figuresOf(calls: Call[]): Figures {
  const errors: Figures['errors'] = {}
  for (const { error } of calls) if (error) errors[error] = (errors[error] ?? 0) + 1
  const failed = calls.filter(({ status }) => status === 'failed').length
  const succeeded = calls.filter(({ status, degraded }) => status === 'success' && !degraded).length
  const times = calls.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b)
  return {
    calls: calls.length,
    succeeded,
    degraded: calls.length - failed - succeeded,
    failed,
    successRate: calls.length > 0 ? succeeded / calls.length : null,
    p95Milliseconds: times[Math.ceil((times.length * 95) / 100) - 1] ?? null,
    errors,
  }
}

export function listHealth(ctx: Context, input: { id?: string | undefined; days: number }): SkillHealth[] {
  const now = ctx.now()
  const days = lastDays(now, input.days)
  const since = new Date(`${days[0]}T00:00`).getTime()
  const skills: { uid: string; id: string }[] =
    input.id === undefined
      ? ctx.db.all(
          `SELECT uid, id FROM sm_skills
           WHERE uid IN (SELECT skill_uid FROM sm_calls WHERE at >= ?) ORDER BY id`,
          since,
        )
      : [requireSkill(ctx, input.id)]
  const alerts = healthAlerts(ctx)

  function overTime(calls: Call[]): FiguresOverTime {
    const byDay = Map.groupBy(calls, ({ at }) => dayOf(Math.min(at, now)))
    return { ...figuresOf(calls), daily: days.map((day) => figuresOf(byDay.get(day) ?? [])) }
  }

  return skills.map(({ uid, id }) => {
    const calls = readCalls(ctx, 'WHERE uid = ? AND at >= ? ORDER BY at, sm_calls.rowid', uid, since)
    const ran = calls.filter(({ status }) => status === 'success' || status === 'failed')
    return {
      skill: id,
      days,
      ...overTime(ran),
      versions: [...Map.groupBy(ran, ({ version }) => version)]
        .map(([version, own]) => ({ version, ...overTime(own) }))
        .reverse(),
      rejected: calls.filter(({ status }) => status === 'rejected').length,
      pending: calls.filter(({ status }) => status === 'pending').length,
      latest: calls.slice(-LATEST_SHOWN).reverse(),
      alerts: alerts.filter(({ skill }) => skill === id),
    }
  })
}

export function findCall(ctx: Context, { requestId }: { requestId: string }): Call {
  const [call] = readCalls(ctx, 'WHERE request_id = ?', requestId)
  if (!call) throw new Refusal('error.noSuchCall', { requestId })
  return call
}
