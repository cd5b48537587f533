import type { RetirableSkill } from '#shared/model/insights.ts'
import type { BenchmarkRun } from '#shared/model/testing.ts'
import { isInPopulation } from '#core/services/ranking/standings.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { placesOf, type Links } from './links.ts'

/** The skills that the agent did as well without, by the latest benchmark of each as it is now. */
export function retirableSkills(layout: Layout, links: Links): RetirableSkill[] {
  const rows = layout.ctx.db.all<{ subject: string; run: string }>(
    `SELECT subject, run FROM sm_test_runs WHERE run ->> 'retire' AND id IN (
       SELECT max(runs.id) FROM sm_test_runs runs
       JOIN sm_skills skills ON skills.uid = runs.subject AND skills.tree_hash = runs.tree_hash
       WHERE layer = 'benchmark' AND run ->> 'verdict' != 'error' AND run ->> 'agent' IS NOT NULL
         AND run ->> '$.arms[1].name' = 'without_skill'
       GROUP BY subject
     ) ORDER BY id DESC`,
  )
  return rows.flatMap(({ subject, run }) => {
    const skill = layout.skills.get(subject)
    if (!skill || !isInPopulation(skill)) return []
    const { at, model, agent, arms } = JSON.parse(run) as BenchmarkRun
    const [withSkill = 0, without = 0] = arms.map(({ passRate }) => passRate?.mean)
    // The benchmark says nothing of the other tools.
    const linkedIn = placesOf(links, skill).filter(({ tool }) => tool === agent)
    return { id: skill.id, at, model, withSkill, without, linkedIn }
  })
}
