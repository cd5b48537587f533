// Joins the repeats of a lesson into one suggestion, and leaves out what is settled or has a card already.
import { basename } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import type { SuggestedLesson, SuggestedLessons } from '#shared/model/learning.ts'
import { dayOf } from '#core/foundation/base/days.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { readCards } from '#core/services/cards/card-index.ts'
import { Attribution } from '#core/services/usage/attribution.ts'
import { orSkip } from '#core/services/usage/ingest.ts'
import { markRepeat, turnedDown } from '#core/services/usage/troubles.ts'
import { notesOf } from '#core/features/lessons/note-rows.ts'
import { latestFindings } from './findings.ts'
import type { Occurrence } from './read-back.ts'
import { groupRepeats, isCovered } from './repeats.ts'
import { homeFor, skillInUse, type Home } from './skill-for.ts'

/** Each costs a few reads whenever the suggestions are shown. */
const MOST_FINDINGS = 200
const SIGHTINGS_SHOWN = 3
/** With no skill in use, a lesson is suggested once it has come up in this many conversations. */
const RECURRING = 2

export interface Suggestion {
  shown: SuggestedLesson
  /** Newest first. */
  occurrences: Occurrence[]
}

export const settledKey = ({ key }: Pick<Occurrence, 'key'>): string => `lesson ${key}`

const settledIn = (ctx: Context): string[] =>
  ctx.db
    .all<{ key: string }>("SELECT key FROM sm_settled WHERE key GLOB 'lesson *'")
    .map(({ key }) => key.slice('lesson '.length))

/** The settled ones are read too, so that their repeats are known. */
async function occurrencesOf(ctx: Context, settled: string[]): Promise<Occurrence[]> {
  const occurrences = new Map<string, Occurrence>()
  for (const { finding, progress } of latestFindings(ctx, MOST_FINDINGS, settled)) {
    if (occurrences.has(finding.key)) continue
    const { readBack } = await import('./read-back.ts')
    await orSkip(progress.path, [], async () => {
      const occurrence = await readBack(ctx, finding, progress)
      if (occurrence) occurrences.set(finding.key, occurrence)
    })
  }
  return [...occurrences.values()]
}

/** Repeats with no skill in use go with the latest skill that was in use for one. */
function repeatsBySkill(ctx: Context, occurrences: Occurrence[]): [SkillRow | undefined, Occurrence[]][] {
  const attribution = new Attribution(ctx)
  return groupRepeats(occurrences).flatMap((alike) => {
    const skills = alike.map((each) => skillInUse(ctx, attribution, each))
    const groups = Map.groupBy(alike, (_, index) => (skills[index] ?? skills.find(Boolean))?.uid)
    return [...groups].map(([uid, own]): [SkillRow | undefined, Occurrence[]] => [
      skills.find((skill) => skill?.uid === uid),
      own,
    ])
  })
}

function hasCard(ctx: Context, skill: SkillRow, occurrences: Occurrence[]): boolean {
  const cards = readCards(skill)
  const noted = notesOf(ctx, skill, cards).flatMap(({ card, text }) => (card === null ? [] : text))
  return isCovered(occurrences, cards, noted)
}

const distinct = (texts: string[]): string[] => [...new Set(texts)]

/** Projects go by name only, because a card may be shared. */
function sourceOf(occurrences: Occurrence[], chinese: boolean): string {
  const times = occurrences.map(({ at }) => at)
  const days = distinct([Math.min(...times), Math.max(...times)].map((at) => dayOf(at))).join(' – ')
  const projects = distinct(occurrences.flatMap(({ cwd }) => (cwd ? basename(cwd) : []))).join(', ')
  return chinese
    ? `${days} 的对话${projects && `，项目：${projects}`}`
    : `Conversations of ${days}${projects && `, in ${projects}`}`
}

const occasionsOf = (occurrences: Occurrence[]): number =>
  distinct(occurrences.map(({ conversation }) => conversation)).length

function toShown(best: Occurrence, occurrences: Occurrence[], { row: _row, ...home }: Home): SuggestedLesson {
  return {
    // The oldest, so that the key stays when the lesson comes up again.
    key: (occurrences.at(-1) ?? best).key,
    kind: best.lesson.kind,
    ...home,
    occasions: occasionsOf(occurrences),
    evidence: [best, ...occurrences.filter((each) => each !== best)]
      .slice(0, SIGHTINGS_SHOWN)
      .map(({ tool, at, cwd, transcript, conversation, quotes }) => ({
        tool,
        at,
        transcript,
        conversation,
        project: cwd && basename(cwd),
        quotes,
      })),
    card: { ...best.card, source: sourceOf(occurrences, isChinese(best.card.title)) },
  }
}

/** Best first: what came up most often, and then what is most surely a lesson. */
export async function findSuggestions(ctx: Context): Promise<Suggestion[]> {
  const settled = settledIn(ctx)
  const all = readSettings(ctx).readPrompts ? await occurrencesOf(ctx, settled) : []
  if (all.length === 0) return []
  const isSettled = ({ key }: Occurrence): boolean => settled.includes(key)
  const found: (Suggestion & { strength: number })[] = []
  for (const [used, occurrences] of repeatsBySkill(ctx, all)) {
    if (occurrences.some(isSettled) || (!used && occasionsOf(occurrences) < RECURRING)) continue
    const best = occurrences.reduce((a, b) => (b.lesson.strength > a.lesson.strength ? b : a))
    const home = await homeFor(ctx, used, best, occurrences)
    if (home.row && hasCard(ctx, home.row, occurrences)) continue
    found.push({ shown: toShown(best, occurrences, home), occurrences, strength: best.lesson.strength })
  }
  return found.sort((a, b) => b.shown.occasions - a.shown.occasions || b.strength - a.strength)
}

/** Review hides the repeats of a correction that was turned down, so they must not count against a skill either. */
export async function markTurnedDownRepeats(ctx: Context): Promise<void> {
  const dismissed = turnedDown(ctx)
  for (const [, occurrences] of repeatsBySkill(ctx, await occurrencesOf(ctx, settledIn(ctx)))) {
    const earlier = occurrences.findLast(({ key }) => dismissed.has(key))
    for (const { key } of occurrences) if (earlier && !dismissed.has(key)) markRepeat(ctx, key, earlier.key)
  }
}

export function requireSuggestion(suggestions: Suggestion[], key: string): Suggestion {
  const found = suggestions.find(({ occurrences }) => occurrences.some((each) => each.key === key))
  if (!found) throw new Refusal('learning.noSuchSuggestion', { key })
  return found
}

export const listSuggestions = async (ctx: Context): Promise<SuggestedLessons> => ({
  suggestions: (await findSuggestions(ctx)).map(({ shown }) => shown),
  isOn: readSettings(ctx).readPrompts,
})
