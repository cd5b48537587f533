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
export function findLessons(turns: Turn[]): Lesson[] {
  const corrections = findCorrections(turns)
  // When a person's correction led to the fix, they are one lesson.
  const fixes = findFixes(turns).filter(
    (fix) => !corrections.some(({ turn }) => turn > fix.turn && turn < Math.max(...fix.evidence)),
  )
  return [...corrections, ...fixes]
    .sort((a, b) => a.turn - b.turn)
    .map((finding) => ({ ...finding, skill: skillInUse(turns, finding.turn) }))
}
