import type { LeftOut, Trial } from '#shared/model/trials.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type TrialProjectRow, type TrialRow } from '#core/foundation/db/rows.ts'
import { requireSkill, skillByUid } from '#core/kernel/skills/skills.ts'
import { compare } from '#core/services/candidates/compare.ts'
import { aliasOf, isCandidateUnedited } from '#core/services/candidates/running.ts'
import { describeCanary, basicsOf } from './canary-report.ts'
import { outcomesInProjects } from './outcomes.ts'

export function describeTrials(ctx: Context, trials: TrialRow[]): Trial[] {
  return trials.flatMap((trial): Trial | Trial[] => {
    if (trial.mode === 'canary') return describeCanary(ctx, trial.id) ?? []
    const skill = skillByUid(ctx, trial.skill_uid)
    if (!skill) return []
    const { id, state } = trial
    const projects = ctx.db.all<TrialProjectRow>('SELECT * FROM sm_trial_projects WHERE trial = ?', id)
    const { outcomes, uncounted } = outcomesInProjects(ctx, trial, projects)
    const changed: Trial['changed'] = []
    if (state === 'running' && !isCandidateUnedited(ctx.paths, trial)) changed.push('candidate')
    if (state === 'running' && skill.entry_hash !== trial.current_hash) changed.push('current')
    return {
      ...basicsOf(trial, skill),
      projects: projects.map((row) => ({
        path: row.project,
        tools: parseList(row.tools),
        leftOut: JSON.parse(row.left_out) as LeftOut[],
        alias: row.aliased ? aliasOf(trial) : null,
      })),
      canary: null,
      comparison: compare(outcomes),
      uncounted,
      changed,
    }
  })
}

export function listTrials(ctx: Context, { id }: { id?: string | undefined }): Trial[] {
  const uid = id === undefined ? null : requireSkill(ctx, id).uid
  return describeTrials(
    ctx,
    ctx.db.all('SELECT * FROM sm_trials WHERE @uid IS NULL OR skill_uid = @uid ORDER BY id DESC', { uid }),
  )
}
