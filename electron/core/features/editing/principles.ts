import type { PrincipleEvent, PrincipleHistory } from '#shared/model/releases.ts'
import type { Iteration } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { principlesOf } from '#core/foundation/skill-text/dating.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { listIterations, survivingAt } from '#core/kernel/history/iterations.ts'
import { entryFileIn } from '../../foundation/trees/entry.ts'

interface Worded {
  text: string
  /** Without its date. */
  wording: string
}

interface Thread extends PrincipleHistory, Worded {
  /** Every wording that it has had. */
  wordings: Set<string>
}

/** A new principle that shares more than this part of its words with a removed one counts as its rewording. */
const REWORDED = 0.5

const wordsOf = (text: string): Set<string> =>
  new Set(text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu))

function likeness(first: string, second: string): number {
  const [a, b] = [wordsOf(first), wordsOf(second)]
  return a.intersection(b).size / Math.sqrt(a.size * b.size)
}

/** Pairs each principle with its past: by its last wording, then by any earlier one, then by likeness. */
function follow(threads: Thread[], principles: Worded[]): Map<Worded, Thread> {
  const pairs = new Map<Worded, Thread>()
  const free = new Set(threads)
  const pair = (principle: Worded, thread: Thread | undefined): void => {
    if (thread && !pairs.has(principle) && free.delete(thread)) pairs.set(principle, thread)
  }
  for (const each of principles)
    pair(
      each,
      free.values().find(({ current, wording }) => current && wording === each.wording),
    )
  for (const each of principles)
    pair(
      each,
      free.values().find(({ wordings }) => wordings.has(each.wording)),
    )

  const going = [...free].filter(({ current }) => current)
  const alike = principles
    .filter((each) => !pairs.has(each))
    .flatMap((each) =>
      going.map((thread) => ({ each, thread, score: likeness(each.wording, thread.wording) })),
    )
    .filter(({ score }) => score > REWORDED)
    .sort((a, b) => b.score - a.score)
  for (const { each, thread } of alike) pair(each, thread)
  return pairs
}

function changeTo(thread: Thread, { text, wording }: Worded): PrincipleEvent['kind'] | undefined {
  if (!thread.current) return 'restored'
  if (wording !== thread.wording) return thread.wordings.has(wording) ? 'restored' : 'reworded'
  return text === thread.text ? undefined : 'dated'
}

function advance(threads: Thread[], principles: Worded[], by: Iteration): Thread[] {
  const pairs = follow(threads, principles)
  const present = principles.map((principle): Thread => {
    const { text, wording } = principle
    const thread = pairs.get(principle)
    if (!thread) {
      const events: Thread['events'] = [{ ...by, kind: 'added', text }]
      return { text, wording, current: true, wordings: new Set([wording]), events }
    }
    const kind = changeTo(thread, principle)
    if (kind) thread.events.push({ ...by, kind, text })
    return { ...thread, text, wording, current: true, wordings: thread.wordings.add(wording) }
  })
  const paired = new Set(pairs.values())
  const absent = threads.filter((thread) => !paired.has(thread))
  for (const { current, events, text } of absent) if (current) events.push({ ...by, kind: 'removed', text })
  return [...present, ...absent.map((thread) => ({ ...thread, current: false }))]
}

export async function principleHistory(ctx: Context, skill: SkillRow): Promise<PrincipleHistory[]> {
  const iterations = listIterations(ctx, skill.uid)
  let threads: Thread[] = []
  let last = ''
  for (const by of iterations) {
    await ctx.job.step('skills', by.iteration, iterations.length)
    const entry = entryFileIn(survivingAt(ctx, skill, by.iteration))
    // A SKILL.md that was gone for a while says nothing about its principles.
    if (!entry || 'link' in entry || !entry.kept || entry.hash === last) continue
    threads = advance(threads, principlesOf(withLineFeeds(decodeText(ctx.snapshots.get(entry.hash)))), by)
    last = entry.hash
  }
  return threads.map(({ text, current, events }) => ({ text, current, events }))
}
