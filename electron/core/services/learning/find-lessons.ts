import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { findCorrections } from './corrections.ts'
import { findFixes } from './fixes.ts'
import type { Lesson } from './lesson.ts'
import { loadsInUse } from './skills-in-use.ts'

function skillInUse(turns: Turn[], at: number): string | undefined {
  const turn = turns[loadsInUse(turns, at)[0] ?? -1]
  return turn?.kind === 'skill' ? turn.name : undefined
}

/** The corrections and the fixed commands of one conversation, in order. */
export const findLessons = (turns: Turn[]): Lesson[] =>
  [...findCorrections(turns), ...findFixes(turns)]
    .sort((a, b) => a.turn - b.turn)
    .map((finding) => ({ ...finding, skill: skillInUse(turns, finding.turn) }))
