import type { Turn } from '#core/foundation/transcripts/turn.ts'

/** After the person has spoken this many times, a conversation has probably moved on from a skill. */
const SKILL_LASTS = 6

/** The index of the last load of each skill that is in use at a turn, the latest first. */
export function loadsInUse(turns: Turn[], at: number): number[] {
  const loads = new Map<string, number>()
  let spoken = 0
  for (let index = at - 1; index >= 0 && spoken < SKILL_LASTS; index--) {
    const turn = turns[index]
    if (turn?.kind === 'skill' && !loads.has(turn.name)) loads.set(turn.name, index)
    if (turn?.kind === 'person') spoken++
  }
  return [...loads.values()]
}
