import { Refusal } from '#shared/errors.ts'
import type { OptimizeRun, Stage } from '#shared/model/optimize.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isLeaseHeld } from '#core/foundation/context/lease.ts'
import type { ProposalRow } from '#core/foundation/db/rows.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import type { Step, Work } from './work.ts'

interface Row {
  id: number
  skill: string
  path: string
  /** Set while a process works on the run, and left behind if it dies. */
  lease: string | null
  work: string
}

const ROWS =
  'SELECT run.id, skill.id AS skill, skill.path, lease, work FROM sm_optimize_runs run JOIN sm_skills skill ON uid = skill_uid'

const STAGE_OF: Record<Step, Stage> = {
  gather: 'evaluate',
  evaluate: 'evaluate',
  optimise: 'optimise',
  lint: 'lint',
  regress: 'regress',
  real: 'real',
  offer: 'report',
  gate: 'report',
  report: 'report',
}

export const stageOf = ({ step }: Work): Stage => STAGE_OF[step]

const workIn = ({ id, work }: Row): Work => ({ ...(JSON.parse(work) as Work), id })

/** The run as it is shown and reported. Only `work` keeps the secrets in its texts. */
export function runOf(
  work: Work,
  skill: string,
  state: OptimizeRun['state'],
  secrets: SkillSecrets,
): OptimizeRun {
  const { id, at, model, evaluator, agent, best, outcome, proposal, cost, seconds, file } = work
  const { error, rounds, regression, notices } = work
  const ending = state === 'ended' ? (error ? 'error' : work.ending) : null
  const facts = { id, skill, at, model, evaluator, agent, best, outcome, proposal, cost, seconds, file }
  return {
    ...facts,
    state,
    stage: stageOf(work),
    ending,
    ...secrets.hide({ error, rounds, regression, notices }),
  }
}

/** A person may since have answered the proposal or undone its merge. An undone proposal's number is used again. */
function outcomeNow(ctx: Context, { outcome, proposal, skillUid }: Work): Work['outcome'] {
  if (outcome !== 'in-review' && outcome !== 'merged') return outcome
  const state = ctx.db.get<Pick<ProposalRow, 'state'>>(
    "SELECT state FROM sm_proposals WHERE id = ? AND skill_uid = ? AND evidence ->> 'kind' = 'candidate'",
    proposal,
    skillUid,
  )?.state
  if (state === 'open') return 'in-review'
  return state === 'approved' && outcome === 'merged' ? 'merged' : 'reviewed'
}

export function listRuns(ctx: Context, { id }: { id?: string }): OptimizeRun[] {
  const rows = id
    ? ctx.db.all<Row>(`${ROWS} WHERE uid = ? ORDER BY run.id DESC`, requireSkill(ctx, id).uid)
    : ctx.db.all<Row>(`${ROWS} ORDER BY run.id DESC`)
  const bySkill = new Map<string, SkillSecrets>()
  return rows.map((row) => {
    const secrets = bySkill.get(row.path) ?? new SkillSecrets(ctx, row.path)
    bySkill.set(row.path, secrets)
    const work = workIn(row)
    const state = work.file ? 'ended' : isLeaseHeld(ctx, row.lease) ? 'running' : 'paused'
    return runOf({ ...work, outcome: outcomeNow(ctx, work) }, row.skill, state, secrets)
  })
}

export const workOn = (ctx: Context, skillUid: string): Work[] =>
  ctx.db.all<Row>(`${ROWS} WHERE uid = ?`, skillUid).map(workIn)

export function requireWork(ctx: Context, id: number): Work {
  const row = ctx.db.get<Row>(`${ROWS} WHERE run.id = ?`, id)
  if (!row) throw new Refusal('optimize.noSuchRun', { run: id })
  return workIn(row)
}

/** Call it in the transaction that claims a run. */
export function assertIdle(ctx: Context, skillUid: string): void {
  const running = ctx.db
    .all<Row>(`${ROWS} WHERE uid = ?`, skillUid)
    .find(({ lease }) => isLeaseHeld(ctx, lease))
  if (running) throw new Refusal('optimize.running', { run: running.id, skill: running.skill })
}

export function insertWork(ctx: Context, work: Omit<Work, 'id'>, lease: string): Work {
  const { lastInsertRowid } = ctx.db.run(
    'INSERT INTO sm_optimize_runs (skill_uid, lease, work) VALUES (?, ?, ?)',
    work.skillUid,
    lease,
    JSON.stringify(work),
  )
  return { ...work, id: Number(lastInsertRowid) }
}

export function saveWork(ctx: Context, work: Work, lease: string | null): Work {
  const values = [lease, JSON.stringify(work), work.id]
  ctx.db.run('UPDATE sm_optimize_runs SET lease = ?, work = ? WHERE id = ?', ...values)
  return work
}
