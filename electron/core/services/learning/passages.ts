// Agents write long summaries, and people long messages. These find the few words in them that matter.
import { replyCuesOf, termsIn } from './cues.ts'

const PASSAGE_CHARACTERS = 200
const OPENING_CHARACTERS = 40
const LEAST_SHARE = 0.15
const BRIEF_TERMS = 6
const MOST_PASSAGES = 60

export const sentencesOf = (text: string): string[] =>
  text.split(/(?<=[.?!])\s+|(?<=[。？！])|\n+/).filter((each) => each.trim())

/** Its lines, with a long one cut between sentences. Headings, tables and code are left out. */
export function passagesOf(text: string): string[] {
  const lines = text
    .replaceAll('’', "'")
    .replaceAll(/```[^]*?(?:```|$)|^(?:#+ |\|).*|^ *(?:[-*]|\d+\.) |\*\*/gm, '')
    .split('\n')
  const passages: string[] = []
  for (const line of lines) {
    let passage = ''
    for (const sentence of line.trim().split(/(?<=[.?!] |[。？！])/)) {
      if (passage && passage.length + sentence.length > PASSAGE_CHARACTERS) {
        passages.push(passage.trim())
        passage = ''
      }
      passage += sentence
    }
    if (passage) passages.push(passage.trim())
  }
  return passages.toSpliced(MOST_PASSAGES / 2, Math.max(0, passages.length - MOST_PASSAGES))
}

/** The index of the first passage with the highest score, or -1 if none scores. */
function bestOf(passages: string[], score: (passage: string) => number): number {
  const scores = passages.map(score)
  const best = Math.max(0, ...scores)
  return best > 0 ? scores.indexOf(best) : -1
}

/** The index of the passage that shares the most words with `other`, or -1. */
export function closestTo(other: string, passages: string[]): number {
  const terms = termsIn(other)
  return bestOf(passages, (passage) => termsIn(passage).intersection(terms).size)
}

/** Whether the agent owns up to something. */
export const admitsFault = (reply: string): boolean =>
  replyCuesOf(reply).some((cue) => cue === 'apologizes' || cue === 'concedes')

/** The passage of an agent's answers that takes up what the person `said`, and which answer it is in. */
export function replyIn(answers: string[], said: string): { text: string; answer: number } | undefined {
  const all = answers.flatMap((whole, answer) => passagesOf(whole).map((text) => ({ text, answer })))
  if (all.length < 2) return all[0]
  const terms = termsIn(said)
  const score = (passage: string): number => {
    const cues = replyCuesOf(passage.slice(0, OPENING_CHARACTERS))
    const isDirect = admitsFault(passage) || cues.includes('takesNote') || cues.includes('reassures')
    // A long passage has some word in common with anything.
    const own = termsIn(passage)
    const share = own.intersection(terms).size / Math.max(own.size, 1)
    const isBriefRedo = cues.includes('redoes') && own.size <= BRIEF_TERMS
    return Number(isDirect) + (share >= LEAST_SHARE ? share : 0) + (isBriefRedo ? 0.1 : 0)
  }
  return all[
    bestOf(
      all.map(({ text }) => text),
      score,
    )
  ]
}
