import type { Category } from '#shared/model/skill.ts'
import { CATEGORY_WORDS } from './category-words.ts'
import { withoutExclusions } from './exclusions.ts'

const WEIGHTS = { sure: 1, likely: 0.4, name: 2 }
/** A description says what the skill is for first, so a word counts half as much after this many others. */
const HALF_AFTER_WORDS = 20
const MOST_CHARACTERS = 1500

const singular = (word: string): string =>
  word.length > 2 ? word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : word

const VOTES = new Map(
  Object.entries(CATEGORY_WORDS).flatMap(([category, lists]) =>
    (['sure', 'likely'] as const).flatMap((list) =>
      lists[list]
        .split(/\s+/)
        .map((term) => [
          term.split('-').map(singular).join('-'),
          { category: category as Category, weight: WEIGHTS[list] },
        ]),
    ),
  ),
)
const CHINESE_TERMS = [...VOTES.keys()].filter((term) => term > 'zz').sort((a, b) => b.length - a.length)
const WORD = new RegExp([...CHINESE_TERMS, String.raw`\.net\b|c#|c\+\+|[a-z0-9]+`].join('|'), 'g')

/** How strongly a skill's words speak for each category. Those with no vote are left out. */
export function categoryVotes(name: string, description: string): Map<Category, number> {
  const votes = new Map<Category, number>()
  const count = (text: string, weightAt: (position: number) => number): void => {
    const words = (text.toLowerCase().match(WORD) ?? []).map(singular)
    const counted = new Set<object>()
    for (let at = 0; at < words.length; at++) {
      // The longest term wins: "data science" is no vote for science.
      const phrase = VOTES.get(`${words[at]}-${words[at + 1]}`)
      const vote = phrase ?? VOTES.get(words[at] ?? '')
      if (phrase) at++
      if (!vote || counted.has(vote)) continue
      counted.add(vote)
      votes.set(vote.category, (votes.get(vote.category) ?? 0) + vote.weight * weightAt(at))
    }
  }
  count(name, () => WEIGHTS.name)
  count(withoutExclusions(description.slice(0, MOST_CHARACTERS)), (at) => 1 / (1 + at / HALF_AFTER_WORDS))
  return votes
}

/** By words alone. `services/meaning/categories.ts` refines it once the skill has vectors. */
export function categorise(name: string, description: string): Category {
  const votes = categoryVotes(name, description)
  const most = Math.max(...votes.values())
  return (Object.keys(CATEGORY_WORDS) as Category[]).find((each) => votes.get(each) === most) ?? 'other'
}
