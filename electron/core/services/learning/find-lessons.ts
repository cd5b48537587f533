import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { findCorrections } from './corrections.ts'
import { findFixes } from './fixes.ts'
import type { Lesson } from './lesson.ts'

/** After the person has spoken this many times, a conversation has probably moved on from a skill. */
const SKILL_LASTS = 6

function skillInUse(turns: Turn[], at: number): string | undefined {
  let spoken = 0
  for (let index = at - 1; index >= 0 && spoken < SKILL_LASTS; index--) {
    const turn = turns[index]
    if (turn?.kind === 'skill') return turn.name
    if (turn?.kind === 'person') spoken++
  }
  return undefined
}

/** The corrections and the fixed commands of one conversation, in order. */
export const findLessons = (turns: Turn[]): Lesson[] =>
  [...findCorrections(turns), ...findFixes(turns)]
    .sort((a, b) => a.turn - b.turn)
    .map((finding) => ({ ...finding, skill: skillInUse(turns, finding.turn) }))
