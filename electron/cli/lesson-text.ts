import {
  LESSONS_SHOWN,
  type LessonSighting,
  type Quote,
  type SuggestedLesson,
} from '#shared/model/learning.ts'
import { lines, localTime, paragraphs } from './terminal.ts'

const SPEAKERS: Record<Quote['of'], string> = {
  person: 'You',
  agent: 'Agent',
  ran: 'Ran',
  edited: 'Edited',
  failed: 'Failed',
  error: 'Error',
  worked: 'Worked',
}
const SKILL_NOTES = { used: '', closest: ' (the closest skill)', new: ' (a new skill)' }

const labelled = (label: string, text: string): string =>
  text && `  ${`${label}:`.padEnd(10)}${text.replaceAll('\n', `\n${' '.repeat(12)}`)}`

const sightingText = ({ tool, at, project, quotes }: LessonSighting): string =>
  lines(
    `  ${[localTime(at), tool, project].filter(Boolean).join(', ')}`,
    ...quotes.map(({ of, text }) => labelled(SPEAKERS[of], text)),
  )

export function suggestionText({ key, skill, skillIs, occasions, evidence, card }: SuggestedLesson): string {
  return lines(
    `${skill}${SKILL_NOTES[skillIs]}: suggested card ${key}${occasions > 1 ? `, from ${occasions} conversations` : ''}`,
    labelled('Title', card.title),
    labelled('Scenario', card.scenario),
    labelled('Problem', card.problem),
    labelled('Cause', card.rootCause),
    labelled('Solution', card.solution),
    labelled('Avoid', card.antiPattern),
    ...evidence.slice(0, 1).map(sightingText),
    `  To keep it: learn keep ${key}. To turn it down: learn dismiss ${key}`,
  )
}

export const suggestionsText = (suggestions: SuggestedLesson[], shown = LESSONS_SHOWN): string =>
  paragraphs(
    ...suggestions.slice(0, shown).map(suggestionText),
    suggestions.length > shown && `To see ${suggestions.length - shown} more: learn --all`,
  )
