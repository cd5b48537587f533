import { recorded, type SkillCard } from './model/lessons.ts'
import { CARD_FIELDS } from './model/skill.ts'
import { searchBy } from './search.ts'

/** The cards that hold every word, best first. The skill's id counts as one of a card's words. */
export const searchCards = searchBy<SkillCard>((card) => ({
  titles: [card.title],
  text: [card.skill, ...CARD_FIELDS.map((field) => recorded(card[field])), card.extra].join('\n'),
}))
