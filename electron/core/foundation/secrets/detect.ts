import { afterUnreadableLabels, assignedIn, mentionedIn } from './assignments.ts'
import { groupedIn, tabledIn } from './groups.ts'
import type { Match } from './match.ts'
import { columnsIn, passedIn } from './passed.ts'
import { isDistinctive, isPlaceholder } from './placeholders.ts'
import { offsetsOf, privateKeysIn, tokensIn } from './tokens.ts'

export interface Search {
  /** The file that the text is from. Without it the text is read as prose. */
  path?: string
  /** Values that are known to be secrets, and so need no name beside them. */
  known?: Iterable<string>
  /** True for a value that a person has called a false alarm. */
  isCleared?: (value: string) => boolean
}

const isLetter = (character = ''): boolean => /[A-Za-z\d]/.test(character)

/** A password that is a plain word counts only as a whole word. */
const knownIn = (text: string, value: string): Match[] =>
  offsetsOf(value, text)
    .filter((at) => isDistinctive(value) || !(isLetter(text[at - 1]) || isLetter(text[at + value.length])))
    .map((start) => ({ start, value, sure: !isPlaceholder(value) }))

/** What the rules find. This is the slow part of a search, and depends on nothing but the text and its path. */
export const recognisedIn = (text: string, path: string): Match[] => [
  ...privateKeysIn(text),
  ...tokensIn(text),
  ...assignedIn(text, path),
  ...mentionedIn(text, path),
  ...groupedIn(text, path),
  ...tabledIn(text),
  ...passedIn(text),
  ...columnsIn(text, path),
  ...afterUnreadableLabels(text),
]

/** Every secret in a text, in order. Matches that overlap become one. */
export function findSecrets(
  text: string,
  { path = '', known = [], isCleared }: Search = {},
  recognised = recognisedIn(text, path),
): Match[] {
  const matches = [...recognised, ...[...known].flatMap((value) => knownIn(text, value))].sort(
    (a, b) => a.start - b.start,
  )

  const merged: Match[] = []
  for (const match of matches) {
    const last = merged.at(-1)
    if (last && match.start < last.start + last.value.length) {
      const end = Math.max(last.start + last.value.length, match.start + match.value.length)
      Object.assign(last, { value: text.slice(last.start, end), sure: last.sure || match.sure })
      if (!match.isGuess) delete last.isGuess
    } else merged.push({ ...match })
  }
  return isCleared ? merged.filter(({ value }) => !isCleared(value)) : merged
}

export function replaceSecrets(text: string, matches: Match[], by: (match: Match) => string): string {
  let [result, at] = ['', 0]
  for (const match of matches) {
    result += text.slice(at, match.start) + by(match)
    at = match.start + match.value.length
  }
  return result + text.slice(at)
}
