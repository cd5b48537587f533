import { CLOSEST_FEW, type Match } from './model/agents.ts'

/**
 * What to show below the skills that were `shown` as soon as the text was typed, from what words and meaning `found`.
 * `withWords` are all the skills that hold every typed word, and none of those is left out.
 */
export function furtherResults<Skill extends { id: string }>(
  skills: Skill[],
  { shown, withWords, found }: { shown: Skill[]; withWords: Skill[]; found: Match[] },
): { related: Skill[]; weak: Skill[] } {
  const unshown = new Map(skills.map((skill) => [skill.id, skill]))
  for (const { id } of shown) unshown.delete(id)
  const scattered = new Set(withWords.filter(({ id }) => unshown.has(id)))
  const [related, weak]: [Skill[], Skill[]] = [[], []]
  for (const match of found) {
    const skill = unshown.get(match.id)
    if (!skill) continue
    const hasWords = scattered.delete(skill)
    // The model takes half a word for another: "postg" is close to "social posts".
    const isGuess = shown.length > 0 && match.words.length === 0
    if (!match.weak || (hasWords && weak.length === 0)) related.push(skill)
    else if (hasWords || (!isGuess && weak.length < CLOSEST_FEW)) weak.push(skill)
  }
  return { related, weak: [...weak, ...scattered] }
}
