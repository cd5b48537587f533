import { join } from 'node:path'

/** Past 10,000 characters, clients cut a hook's text or swap it for a preview. */
const MAX_CHARACTERS = 9500
const LONGEST_DESCRIPTION = 400
const SHORTEST_DESCRIPTION = 60

export interface Offer {
  id: string
  description: string
  path: string
}

/** A skill's own text stays on its line, and cannot close the tags that clients wrap it in. */
const oneLine = (text: string): string =>
  text
    .replaceAll(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .replaceAll('</', '< /')
    .trim()

function lineOf({ id, description, path }: Offer, room: number): string {
  const text = oneLine(description)
  const shown = text.length > room ? `${text.slice(0, room - 1).toWellFormed()}…` : text
  return `- ${oneLine(id)}: ${shown} (${join(path, 'SKILL.md').replaceAll(/\p{Cc}/gu, ' ')})`
}

/** Fits the list to the limit: descriptions are shortened first, and only then is its end dropped. */
export function offerText<Skill extends Offer>(
  before: string,
  skills: Skill[],
  after: string,
): { text: string; shown: Skill[] } {
  let [shown, room] = [skills, LONGEST_DESCRIPTION]
  for (;;) {
    const text = [shown.length > 0 ? before : '', ...shown.map((skill) => lineOf(skill, room)), after]
      .filter(Boolean)
      .join('\n')
    if (text.length <= MAX_CHARACTERS) return { text, shown }
    if (room > SHORTEST_DESCRIPTION) room -= 20
    else shown = shown.slice(0, -1)
  }
}
