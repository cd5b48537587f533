import type { ParsedInput } from '#shared/commands/index.ts'
import { withTestDefaults, type TestOptions } from '#shared/commands/testing.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Patrol } from '#shared/model/optimize.ts'
import type { BehaviorRun } from '#shared/model/testing.ts'
import { DAY_MS } from '#shared/score.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isLeaseHeld, withLease } from '#core/foundation/context/lease.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { PatrolRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { assertPresent, isHeld, requireSkill } from '#core/kernel/skills/skills.ts'
import { Budget } from '#core/services/models/budget.ts'
import { judgeName } from '#core/services/models/choose.ts'
import { chooseAgent } from '#core/features/testing/agents/agent-model.ts'
import { readBehaviorCases, selectCases } from '#core/features/testing/behavior/cases.ts'
import { runBehavior } from '#core/features/testing/behavior/run-behavior.ts'
import { unseenCases, unseenRefusal } from '#core/features/testing/behavior/seen.ts'
import { runsOf } from '#core/features/testing/common/runs.ts'
import { subjectAt, subjectOf, type Subject } from '#core/features/testing/common/subject.ts'

/** A daily cron job never starts on the very same second, and must not skip a day for that. */
const SLACK_MS = 10 * 60_000

type Last = NonNullable<Patrol['last']>

/** `lease` is set while a process runs it. `last` is JSON. */
type Stored = PatrolRow & { id: string; started_at: number | null; lease: string | null; last: string | null }

const storedPatrols = (ctx: Context): Stored[] =>
  ctx.db.all(`SELECT patrol.*, id, started_at, lease, last FROM sm_patrols AS patrol
    JOIN sm_skills ON uid = patrol.skill_uid LEFT JOIN sm_patrol_runs USING (skill_uid) ORDER BY id`)

const interrupted = (at: number): Last => ({ at, verdict: 'error', said: message('patrol.interrupted') })

function toPatrol(
  ctx: Context,
  { id, every_days, agent, max_cost_usd, started_at, lease, last }: Stored,
): Patrol {
  const hasDied = started_at !== null && lease !== null && !isLeaseHeld(ctx, lease)
  return {
    skill: id,
    everyDays: every_days,
    agent,
    maxCostUsd: max_cost_usd,
    dueAt: started_at === null ? ctx.now() : started_at + every_days * DAY_MS - SLACK_MS,
    last: hasDied ? interrupted(started_at) : last === null ? null : (JSON.parse(last) as Last),
  }
}

export const listPatrols = (ctx: Context): Patrol[] => storedPatrols(ctx).map((row) => toPatrol(ctx, row))

/** Those whose last run did not pass, unless a run of every case on that agent has passed since. */
export function failedPatrols(ctx: Context): Patrol[] {
  return listPatrols(ctx).filter(({ skill: id, agent, last }) => {
    if (!last || last.verdict === 'pass') return false
    const skill = requireSkill(ctx, id)
    const later = runsOf(ctx, { skill, path: skill.path }).filter(
      (run): run is BehaviorRun => run.layer === 'behavior' && run.agent === agent && run.at > last.at,
    )
    const { cases } = readBehaviorCases(skill)
    return later.find(({ results }) => results.length >= cases.length)?.verdict !== 'pass'
  })
}

/** Nobody is there to be asked when a patrol runs, so whatever would need asking is refused. */
function optionsFor(ctx: Context, subject: Subject, agent: Patrol['agent']): TestOptions {
  const options = withTestDefaults({ target: subject.path, agent })
  if (subject.skill && isHeld(subject.skill)) throw new Refusal('patrol.held', { skill: subject.label })
  const unseen = unseenCases(ctx, subject, options, selectCases(subject, options))
  if (unseen && unseen.powers.length > 0) throw unseenRefusal(subject, unseen)
  if (unseen)
    throw new Refusal(unseen.openAgent ? 'patrol.openAgent' : 'patrol.unseen', {
      skill: subject.label,
      ...(unseen.openAgent && { agent }),
    })
  return options
}

export function planSetPatrol(draft: Draft, input: ParsedInput<'patrols.set'>): void {
  const { ctx } = draft
  const skill = requireSkill(ctx, input.id)
  draft.about(skill)
  if (input.everyDays === null) {
    draft.summary = message('op.endPatrol', { skill: skill.id })
    return draft.delete('sm_patrols', { skill_uid: skill.uid })
  }
  const before = storedPatrols(ctx).find(({ skill_uid }) => skill_uid === skill.uid)
  const settings = readSettings(ctx)
  const agent = chooseAgent(ctx, { agent: input.agent ?? before?.agent })
  const usd = input.maxCostUsd ?? before?.max_cost_usd ?? settings.maxCostUsd
  optionsFor(ctx, subjectAt(assertPresent(skill).path, skill), agent)

  draft.summary = message('op.setPatrol', { skill: skill.id })
  draft.put('sm_patrols', { skill_uid: skill.uid, every_days: input.everyDays, agent, max_cost_usd: usd })
  if (draft.isEmpty) return
  draft.consent('consent.patrol', { count: input.everyDays, agent, skill: skill.id, usd })
  const judge = judgeName(ctx, {})
  if (judge) draft.notice('behavior.judgedBy', { model: judge })
  draft.notice('patrol.whenItRuns')
}

/** Takes the next patrol that is due. One transaction decides, so of two processes only one gets it. */
const claimNext = (ctx: Context, began: number, lease: string): Stored | undefined =>
  ctx.db.write(() => {
    const due = storedPatrols(ctx).find((row) => row.started_at === null || toPatrol(ctx, row).dueAt <= began)
    if (due)
      ctx.db.run(
        'INSERT OR REPLACE INTO sm_patrol_runs (skill_uid, started_at, lease, last) VALUES (?, ?, ?, ?)',
        due.skill_uid,
        began,
        lease,
        due.last,
      )
    return due
  })

async function outcomeOf(ctx: Context, { id, agent, max_cost_usd }: Stored): Promise<Omit<Last, 'at'>> {
  const subject = await subjectOf(ctx, id)
  const { verdict, results } = await runBehavior(
    ctx,
    subject,
    optionsFor(ctx, subject, agent),
    new Budget(max_cost_usd),
  )
  if (verdict === 'inconclusive') return { verdict, said: message('benchmark.neverLoaded') }
  const failed = results.filter((result) => result.verdict === 'fail').map((result) => result.case)
  const said =
    failed.length > 0
      ? message('patrol.failed', { failed: failed.length, total: results.length, cases: failed.join(', ') })
      : (results.find(({ error }) => error)?.error ?? message('patrol.passed', { count: results.length }))
  return { verdict, said }
}

/** One that is stopped midway is not run again before its next turn, since it may have spent its cap. */
async function runDue(ctx: Context, lease: string): Promise<Patrol[]> {
  const began = ctx.now()
  const ran: Patrol[] = []
  for (let row = claimNext(ctx, began, lease); row; row = claimNext(ctx, began, lease)) {
    const outcome = await outcomeOf(ctx, row).catch((error: unknown): Omit<Last, 'at'> =>
      ctx.job.signal?.aborted ? interrupted(began) : { verdict: 'error', said: toFailure(error).said },
    )
    const last = JSON.stringify({ ...outcome, at: ctx.now() })
    const { skill_uid } = row
    ctx.db.write(() =>
      ctx.db.run('UPDATE sm_patrol_runs SET lease = NULL, last = ? WHERE skill_uid = ?', last, skill_uid),
    )
    ran.push(toPatrol(ctx, { ...row, started_at: began, lease: null, last }))
    ctx.job.throwIfCancelled()
  }
  return ran
}

export async function runPatrols(ctx: Context): Promise<Patrol[]> {
  return storedPatrols(ctx).length === 0 ? [] : withLease(ctx, (lease) => runDue(ctx, lease))
}
