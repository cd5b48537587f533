// When two lessons are the same, and when a card already tells one.
import type { Card } from '#shared/model/skill.ts'
import { stepsOf } from '#core/services/learning/command-change.ts'
import { ALIKE, likeness, termsIn } from '#core/features/lessons/likeness.ts'
import type { Occurrence } from './read-back.ts'

/** A shorter line, such as `Build failed`, is printed for many different faults. */
const TELLING_ERROR = /\S\s+\S+\s+\S|\p{sc=Han}{6}/u

const quoted = ({ quotes }: Occurrence, wanted: string): string =>
  quotes.find(({ of }) => of === wanted)?.text ?? ''

/** Different programs word their errors alike, so a fix is about its program. Empty for a correction. */
const programOf = (occurrence: Occurrence): string =>
  occurrence.lesson.kind === 'fix' ? (stepsOf(quoted(occurrence, 'failed')).at(-1)?.program ?? '') : ''

const termsOf = (occurrence: Occurrence) =>
  termsIn(
    occurrence.lesson.kind === 'fix'
      ? `${quoted(occurrence, 'failed')}\n${quoted(occurrence, 'error')}`
      : quoted(occurrence, 'person'),
  )

/** Takes and gives them newest first. Each joins the lesson whose first occurrence it is most like, so a new one regroups nothing. */
export function groupRepeats(occurrences: Occurrence[]): Occurrence[][] {
  const groups: { subject: string; terms: ReturnType<typeof termsIn>; members: Occurrence[] }[] = []
  for (const each of occurrences.toReversed()) {
    const [subject, terms] = [`${each.lesson.kind} ${programOf(each)}`, termsOf(each)]
    const [closest] = groups
      .filter((group) => group.subject === subject)
      .map((group) => ({ group, score: likeness(terms, group.terms) }))
      .sort((a, b) => b.score - a.score)
    if (closest && closest.score >= ALIKE) closest.group.members.unshift(each)
    else groups.push({ subject, terms, members: [each] })
  }
  return groups.map(({ members }) => members)
}

/** `notes` are the texts of the notes that count towards the cards. A retired card counts too: the user put it away. */
export function isCovered(occurrences: Occurrence[], cards: Card[], notes: string[]): boolean {
  const known = [
    ...cards.flatMap(({ title, problem, solution }) => [title, problem, solution]),
    ...notes,
  ].map((text) => ({ text: text.toLowerCase(), terms: termsIn(text) }))
  return occurrences.some((each) => {
    const [program, error, terms] = [programOf(each), quoted(each, 'error').toLowerCase(), termsOf(each)]
    const isTelling = TELLING_ERROR.test(error)
    return known.some(
      (other) =>
        (isTelling && other.text.includes(error)) ||
        (other.text.includes(program) && likeness(terms, other.terms) >= ALIKE),
    )
  })
}
