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

/** A skill, and how well it meets each need. */
interface Contender {
  skill: SkillRow
  meets: Map<Need, number>
}

/** Asking once or twice is chance, unless the project's stack points to the skill too. */
export const FEWEST_ASKS = 3
/** A skill that fits a prompt less well than this, next to the best, was not asked about. */
const ASKED_ABOUT = 0.65
/** Each skill that meets a need leaves this share of it for the next, so that near-twins do not fill the list. */
const LEFT_OVER = 0.4
/** Next to the part of the stack that a skill fits best, another must fit this well to be named too. */
const A_REASON = 0.85
const [LEAST_WORTH, MOST_REASONS] = [0.14, 2]

const standingOf = ({ kind, id, link_name }: SkillRow): string =>
  `${Number(kind === 'plugin')}${Number(id !== link_name)}${id}`

/** A folder holds one skill of a name, so of the namesakes that fit, the one with the plain id stands for all. */
function contendersFor(needs: Need[], candidates: Map<string, SkillRow>): Contender[] {
  const byName = new Map<string, Contender>()
  for (const need of needs) {
    for (const [uid, strength] of need.strengths) {
      const skill = candidates.get(uid)
      if (!skill || (!need.part && strength < ASKED_ABOUT)) continue
      const contender = byName.get(nameKey(skill.link_name)) ?? { skill, meets: new Map<Need, number>() }
      if (standingOf(skill) < standingOf(contender.skill)) contender.skill = skill
      contender.meets.set(need, Math.max(strength, contender.meets.get(need) ?? 0))
      byName.set(nameKey(skill.link_name), contender)
    }
  }
  return [...byName.values()]
    .filter(({ meets }) => meets.size >= FEWEST_ASKS || meets.keys().some(({ part }) => part))
    .sort((a, b) => (standingOf(a.skill) < standingOf(b.skill) ? -1 : 1))
}

/** `open` is the share of each need that no skill meets yet. */
function worthOf({ meets }: Contender, open: Map<Need, number>): number {
  let [first, second, asks, asked] = [0, 0, 0, 0]
  for (const [need, strength] of meets) {
    const share = (need.part?.subject.weight ?? 1) * strength * (open.get(need) ?? 0)
    if (need.part) [first, second] = [Math.max(first, share), Math.max(second, Math.min(first, share))]
    else [asks, asked] = [asks + 1, asked + share]
  }
  return first + second / 2 + (0.6 * Math.log1p(asks) * asked) / Math.max(asks, 1)
}

function reasonsOf({ meets }: Contender): Pick<Ranked, 'dependencies' | 'files' | 'asked'> {
  const ofStack = [...meets]
    .flatMap(([{ part }, strength]) => (part ? { ...part, weight: part.subject.weight * strength } : []))
    .sort((a, b) => b.weight - a.weight)
  const named = ofStack
    .slice(0, MOST_REASONS)
    .filter(({ weight }) => weight >= A_REASON * (ofStack[0]?.weight ?? 0))
  return {
    dependencies: [...new Set(named.flatMap(({ dependency }) => dependency ?? []))],
    files: [...new Set(named.flatMap(({ file }) => file ?? []))],
    asked: meets.size - ofStack.length,
  }
}

/** Picks, again and again, the skill that does most for the needs that are still open. */
export function rankFits(
  needs: Need[],
  candidates: Map<string, SkillRow>,
  inUse: Set<string>,
  most: number,
): Ranked[] {
  const open = new Map<Need, number>()
  for (const need of needs) {
    const served = Math.max(0, ...need.strengths.entries().map(([uid, fits]) => (inUse.has(uid) ? fits : 0)))
    // A prompt whose best skill is in use needs no other.
    if (need.part || served < 1) open.set(need, LEFT_OVER ** served)
  }
  const waiting = new Set(contendersFor([...open.keys()], candidates))
  const ranked: Ranked[] = []
  while (ranked.length < most) {
    let best: { contender?: Contender; worth: number } = { worth: LEAST_WORTH }
    for (const contender of waiting) {
      const worth = worthOf(contender, open)
      if (worth > best.worth) best = { contender, worth }
    }
    const { contender, worth } = best
    if (!contender) break
    waiting.delete(contender)
    ranked.push({ uid: contender.skill.uid, fit: worth / (1 + worth), ...reasonsOf(contender) })
    for (const [need, strength] of contender.meets)
      open.set(need, (open.get(need) ?? 0) * LEFT_OVER ** strength)
  }
  return ranked
}
