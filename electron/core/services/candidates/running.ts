import { join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import type { Flag, TrialRow } from '#core/foundation/db/rows.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'

/** The running trials of a candidate SKILL.md. Canaries are not among them. */
export const runningTrials = ({ db }: LightContext): TrialRow[] =>
  db.all("SELECT * FROM sm_trials WHERE state = 'running' AND mode = 'projects'")

export const trialOf = ({ db }: LightContext, { uid }: { uid: string }): TrialRow | undefined =>
  db.get("SELECT * FROM sm_trials WHERE state = 'running' AND skill_uid = ?", uid)

/** Where the candidate lies. It has the skill's own name, so that `../sibling` can work from it. */
export const candidateFolder = (paths: Paths, { id, name }: Pick<TrialRow, 'id' | 'name'>): string =>
  join(paths.state, 'trials', String(id), name)

export const candidateEntry = (paths: Paths, trial: TrialRow): string =>
  join(candidateFolder(paths, trial), 'SKILL.md')

/** Claude Code prefers a global skill to a project's of the same name, so there the candidate needs another. */
export const aliasOf = ({ name }: Pick<TrialRow, 'name'>): string => `${name}-trial`

/** Whether the candidate's SKILL.md is still the one that a person agreed to try. */
export function isCandidateUnedited(paths: Paths, trial: TrialRow): boolean {
  const file = candidateEntry(paths, trial)
  return bytesIfAny(file)?.toString() === trial.text
}

/** `skill` is the id. `aliased` if we have switched off the skill's own name for Claude Code there. */
export type TrialHere = TrialRow & { skill: string; aliased: Flag }

const IN_PROJECTS = `
  SELECT sm_trials.*, sm_skills.id AS skill, max(aliased) AS aliased
  FROM sm_trials JOIN sm_trial_projects ON trial = sm_trials.id JOIN sm_skills ON uid = skill_uid
  WHERE state = 'running' AND sm_trial_projects.project IN (SELECT value FROM json_each(?)) GROUP BY sm_trials.id`

export const trialsIn = ({ db }: LightContext, projects: string[]): TrialHere[] =>
  projects.length === 0 ? [] : db.all(IN_PROJECTS, JSON.stringify(projects))
