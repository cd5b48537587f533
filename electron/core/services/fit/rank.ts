import type { SkillRow } from '#core/foundation/db/rows.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import type { Part } from './stack.ts'
import type { Strengths } from './stack-matches.ts'

/** Something that a skill could help with: a part of the stack, or else one prompt. */
export interface Need {
  part?: Part
  strengths: Strengths
}

export interface Ranked {
  uid: string
  /** From 0 to 1. */
  fit: number
  dependencies: string[]
  files: string[]
  asked: number
}

/** Asking once or twice is chance, unless the project's stack points to the skill too. */
export const FEWEST_ASKS = 3
/** A skill that fits a prompt less well than this, next to the best, was not asked about. */
const ASKED_ABOUT = 0.5
/** Each skill that meets a need leaves this share of it for the next, so that near-twins do not fill the list. */
const LEFT_OVER = 0.4
/** Next to the part of the stack that a skill fits best, another must fit this well to be named too. */
const A_REASON = 0.85
const [LEAST_WORTH, MOST_REASONS] = [0.17, 2]

/** Picks, again and again, the skill that does most for the needs that are still open. */
export function rankFits(
  needs: Need[],
  candidates: Map<string, SkillRow>,
  inUse: Set<string>,
  most: number,
): Ranked[] {
  const open = new Map(needs.map((need) => [need, 1]))
  const met = new Map<string, Need[]>()
  for (const need of needs) {
    const served = Math.max(0, ...need.strengths.entries().map(([uid, fits]) => (inUse.has(uid) ? fits : 0)))
    // The user has the best skill for this prompt already.
    if (!need.part && served === 1) continue
    open.set(need, LEFT_OVER ** served)
    for (const [uid, strength] of need.strengths)
      if (candidates.has(uid) && (need.part || strength >= ASKED_ABOUT))
        met.set(uid, [...(met.get(uid) ?? []), need])
  }
  for (const [uid, own] of met) if (own.length < FEWEST_ASKS && !own.some(({ part }) => part)) met.delete(uid)

  const share = (uid: string, need: Need): number =>
    (need.part?.subject.weight ?? 1) * (need.strengths.get(uid) ?? 0) * (open.get(need) ?? 0)
  const worthOf = (uid: string, own: Need[]): number => {
    const [first = 0, second = 0] = own
      .flatMap((need) => (need.part ? share(uid, need) : []))
      .sort((a, b) => b - a)
    const asks = own.filter(({ part }) => !part)
    const asked = asks.reduce((sum, need) => sum + share(uid, need), 0)
    return first + second / 2 + (asks.length > 0 ? (0.6 * Math.log1p(asks.length) * asked) / asks.length : 0)
  }
  // Among copies, the library's own comes first.
  const standing = (uid: string): string => {
    const skill = candidates.get(uid)
    return `${Number(skill?.kind === 'plugin')}${Number(Boolean(skill?.variant_of))}${skill?.id}`
  }
  const waiting = new Map([...met].sort(([a], [b]) => (standing(a) < standing(b) ? -1 : 1)))
  const nameOf = (uid: string): string => nameKey(candidates.get(uid)?.link_name ?? '')

  const ranked: Ranked[] = []
  while (ranked.length < most) {
    let best = { uid: '', own: [] as Need[], worth: LEAST_WORTH }
    for (const [uid, own] of waiting) {
      const worth = worthOf(uid, own)
      if (worth > best.worth) best = { uid, own, worth }
    }
    const { uid, own, worth } = best
    if (!uid) break
    const strength = ({ part, strengths }: Need): number =>
      (part?.subject.weight ?? 0) * (strengths.get(uid) ?? 0)
    const ofStack = own.filter(({ part }) => part).sort((a, b) => strength(b) - strength(a))
    const parts = ofStack
      .filter((need) => strength(need) >= A_REASON * Math.max(...ofStack.map(strength)))
      .flatMap(({ part }) => part ?? [])
      .slice(0, MOST_REASONS)
    ranked.push({
      uid,
      fit: worth / (1 + worth),
      dependencies: [...new Set(parts.flatMap(({ dependency }) => dependency ?? []))],
      files: [...new Set(parts.flatMap(({ file }) => file ?? []))],
      asked: own.filter(({ part }) => !part).length,
    })
    for (const need of own)
      open.set(need, (open.get(need) ?? 0) * LEFT_OVER ** (need.strengths.get(uid) ?? 0))
    for (const other of waiting.keys()) if (nameOf(other) === nameOf(uid)) waiting.delete(other)
  }
  return ranked
}
