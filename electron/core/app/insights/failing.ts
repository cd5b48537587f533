import type { FailingSkill } from '#shared/model/insights.ts'
import { weighOutcomes } from '#shared/score.ts'
import { isInPopulation } from '#core/services/ranking/standings.ts'
import { tallyUsage } from '#core/services/usage/summary.ts'
import type { Layout } from '#core/features/targets/layout.ts'
import { placesOf, type Links } from './links.ts'

/** People interrupt for many reasons, so it takes a few inferred failures to say what one rating says. */
const MIN_INFERRED_BAD = 3

/** The skills whose weighted outcomes are more bad than good, worst first. */
export function failingSkills(layout: Layout, links: Links): FailingSkill[] {
  const failing = [...tallyUsage(layout.ctx)].flatMap(([uid, { outcomes }]) => {
    const skill = layout.skills.get(uid)
    const { good, total } = weighOutcomes(outcomes)
    const enough = outcomes.ratedBad + outcomes.testedBad > 0 || outcomes.inferredBad >= MIN_INFERRED_BAD
    return skill && isInPopulation(skill) && enough && good / total < 0.5
      ? [{ skill, outcomes, success: (good + 1) / (total + 2) }]
      : []
  })
  return failing
    .sort((a, b) => a.success - b.success || (a.skill.id < b.skill.id ? -1 : 1))
    .map(({ skill, outcomes }) => ({
      id: skill.id,
      good: outcomes.ratedGood + outcomes.testedGood + outcomes.inferredGood,
      bad: outcomes.ratedBad + outcomes.testedBad + outcomes.inferredBad,
      inferredOnly: outcomes.ratedGood + outcomes.ratedBad + outcomes.testedGood + outcomes.testedBad === 0,
      linkedIn: placesOf(links, skill),
    }))
}
