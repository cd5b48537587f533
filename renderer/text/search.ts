interface Searchable {
  id: string
  name: string
  description: string
  tags?: string[]
}

const fold = (text: string) => text.normalize('NFKC').toLowerCase()
const folded = new WeakMap<Searchable, { title: string; all: string }>()

function searchableText(skill: Searchable) {
  let text = folded.get(skill)
  if (!text) {
    const title = fold(`${skill.id} ${skill.name}`)
    text = { title, all: `${title} ${fold(`${skill.description} ${skill.tags?.join(' ') ?? ''}`)}` }
    folded.set(skill, text)
  }
  return text
}

/** Skills that hold every word, those with the words in their name first. Substrings, so Chinese works too. */
export function searchSkills<Skill extends Searchable>(skills: Skill[], search: string): Skill[] {
  const words = fold(search).split(/\s+/).filter(Boolean)
  if (words.length === 0) return skills
  const byName: Skill[] = []
  const byText: Skill[] = []
  for (const skill of skills) {
    const { title, all } = searchableText(skill)
    if (words.every((word) => title.includes(word))) byName.push(skill)
    else if (words.every((word) => all.includes(word))) byText.push(skill)
  }
  return byName.concat(byText)
}
