import {
  bestFirst,
  hasEvidence,
  scoreOf,
  signalsOf,
  type Evidence,
  type Population,
  type Weights,
} from '../score.ts'
import type { SkillSummary } from './skill.ts'

/** What a summary says besides the score. */
export type SkillOutline = Omit<SkillSummary, 'score' | 'signals'>

/** The usual values, which a listing leaves out to stay small. */
const USUAL = {
  protection: 'approved',
  kind: 'library',
  missing: false,
  tags: [],
  pinned: false,
  project: null,
  source: null,
  lastUsed: null,
  weeklyUses: [],
  tools: [],
  hiddenIn: [],
  findingCount: 0,
  origin: null,
  update: null,
  held: false,
  variantOf: null,
  uses: 0,
  community: null,
  good: 0,
  total: 0,
} satisfies Partial<SkillOutline & Evidence>

type Full = SkillOutline & Evidence
type Listed = Omit<Full, keyof typeof USUAL> & Partial<Full>

/** The ranked list at half the size of its summaries, for the trip to the window. */
export interface Listing {
  skills: Listed[]
  /** Names this state of the rows, for asking later what has changed. */
  version?: string
  /** If this is set, `skills` holds only the rows that have changed, and these ids have gone. */
  removed?: string[]
  /** A long list comes in parts, and the next one starts here. */
  next?: number
  /** How many there are in all, which is more than `skills` holds if a limit was given. */
  count: number
  weights: Weights
  population: Population
  rankedAt: number
}

/** Text on its way to the window is copied several times, and 10,000 rows at once would take 60 MB. */
export const PART_ROWS = 1000

const usual: Record<string, unknown> = USUAL

export function listed(skill: Full): Listed {
  const unusual: Record<string, unknown> = {}
  for (const key in skill) {
    const value = skill[key as keyof Full]
    if (Array.isArray(value) ? value.length > 0 : value !== usual[key]) unusual[key] = value
  }
  return unusual as Listed
}

/** The listing that starts with `first`, with all its parts. */
export async function withAllParts(
  first: Listing,
  ask: (input: { since?: string; from: number }) => Promise<Listing>,
): Promise<Listing> {
  let whole = first
  while (whole.next) {
    const part = await ask({ since: whole.version, from: whole.next })
    const goesOn = part.version === whole.version && part.next !== PART_ROWS
    whole = goesOn ? { ...part, skills: whole.skills.concat(part.skills) } : part
  }
  return whole
}

type Yardstick = Pick<Listing, 'weights' | 'population' | 'rankedAt'>

/** A listing as the window holds it, best first. For a moment after the launch, `skills` may be only the top. */
export interface Ranked extends Omit<Listing, 'skills' | 'removed'> {
  skills: (SkillSummary & Evidence)[]
}

function scored(given: Listed, { population, weights, rankedAt }: Yardstick): Ranked['skills'][number] {
  const skill = { ...USUAL, ...given }
  const signals = signalsOf(skill, population, weights, rankedAt)
  return Object.assign(skill, { signals, score: scoreOf(signals) })
}

/** Pass the `last` list if the listing may hold only what has changed. What has not stays the same object. */
export function rankedFrom({ skills, removed, ...rest }: Listing, last?: Ranked): Ranked {
  const fresh = skills.map((skill) => scored(skill, rest))
  if (!removed || !last) return { ...rest, skills: fresh.sort(bestFirst) }
  const scaleOf = ({ weights, population }: Yardstick) => JSON.stringify([weights, population])
  const [isRescaled, isLater] = [scaleOf(rest) !== scaleOf(last), rest.rankedAt !== last.rankedAt]
  const replaced = new Set([...removed, ...skills.map(({ id }) => id)])
  if (replaced.size === 0 && !isRescaled && !isLater) return { ...rest, skills: last.skills }
  const kept = last.skills
    .filter(({ id }) => !replaced.has(id))
    .map((skill) => (isRescaled || (isLater && skill.lastUsed !== null) ? scored(skill, rest) : skill))
  return { ...rest, skills: kept.concat(fresh).sort(bestFirst) }
}

const USE_SECTIONS = ['inUse', 'notUsed', 'notMeasured'] as const
export type UseSection = (typeof USE_SECTIONS)[number]

function sectionOf({ pinned, lastUsed, signals }: SkillSummary): UseSection {
  if (hasEvidence({ pinned, lastUsed, success: signals.success.raw })) return 'inUse'
  return signals.usage.raw === null ? 'notMeasured' : 'notUsed'
}

/** The skills in use, then the others. Each section keeps the given order, and empty ones are left out. */
export function byUse(skills: SkillSummary[]): { section: UseSection; skills: SkillSummary[] }[] {
  const sections = Map.groupBy(skills, sectionOf)
  return USE_SECTIONS.flatMap((section) => {
    const members = sections.get(section)
    return members ? [{ section, skills: members }] : []
  })
}
