import { diffArrays } from 'diff'
import { diff3Merge } from 'node-diff3'
import { Refusal, type RefusalDetails } from '#shared/errors.ts'
import { hunksOf, withHunks, type Hunk } from '#shared/hunks.ts'
import { CARD_INDEX_PATH } from './card-paths.ts'
import { withLineFeeds } from './line-endings.ts'

export type Sides<Side> = Record<'base' | 'mine' | 'theirs', Side>

/** What to keep where both sides changed the same lines. */
const OVERLAPS = {
  markers: (mine, theirs) => ['<<<<<<< mine', ...mine, '=======', ...theirs, '>>>>>>> theirs'],
  mine: (mine) => mine,
  theirs: (_, theirs) => theirs,
  both: (mine, theirs) => [...mine, ...theirs],
} satisfies Record<string, (mine: string[], theirs: string[]) => string[]>
type Overlap = keyof typeof OVERLAPS

interface Leniency {
  /** Lines may be added or dropped next to lines that the other side only dropped. */
  besideRemovals?: boolean
}

interface Merge {
  merged: string
  /** False if both sides changed the same lines. */
  clean: boolean
}

export const mapSides = <From, To>(
  { base, mine, theirs }: Sides<From>,
  map: (side: From) => To,
): Sides<To> => ({
  base: map(base),
  mine: map(mine),
  theirs: map(theirs),
})

const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : [])
const joinLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join('')

const endOf = ({ start, removed }: Hunk): number => start + removed.length
const isLineForLine = ({ removed, added }: Hunk): boolean => removed.length === added.length

/** Changes that touch conflict if both add or drop lines, since their order is unknown, or if a line would come twice. */
function conflicts(first: Hunk, next: Hunk, { besideRemovals }: Leniency): boolean {
  if (endOf(first) !== next.start) return endOf(first) > next.start
  const repeats = first.added.some((line) => line.trim() && next.added.includes(line))
  return (
    repeats ||
    ![first, next].some((hunk) => isLineForLine(hunk) || (besideRemovals && hunk.added.length === 0))
  )
}

/** diff3 takes changes to neighbouring lines for a conflict, but the items of a list are neighbouring lines. */
function mergeNeighbours(passage: Sides<string[]>, leniency: Leniency): string[] | undefined {
  const { base, mine, theirs } = mapSides(passage, joinLines)
  const both = [...hunksOf(base, mine), ...hunksOf(base, theirs)]
  const hunks = [
    ...new Map(both.map((hunk) => [JSON.stringify([hunk.start, hunk.removed, hunk.added]), hunk])).values(),
  ].sort((a, b) => a.start - b.start || endOf(a) - endOf(b))
  const overlaps = hunks.some((hunk, at) =>
    hunks.slice(at + 1, at + 2).some((next) => conflicts(hunk, next, leniency)),
  )
  return overlaps ? undefined : linesOf(withHunks(base, hunks))
}

function mergeLines(texts: Sides<string>, overlap: Overlap, leniency: Leniency): Merge {
  const { base, mine, theirs } = mapSides(texts, linesOf)
  let clean = true
  const lines = diff3Merge(mine, base, theirs).flatMap(({ ok = [], conflict }) => {
    if (!conflict) return ok
    const joined = mergeNeighbours({ base: conflict.o, mine: conflict.a, theirs: conflict.b }, leniency)
    if (!joined) clean = false
    return joined ?? OVERLAPS[overlap](conflict.a, conflict.b)
  })
  const ends = mapSides(texts, (text) => text.endsWith('\n'))
  const hasFinalLineFeed = ends.mine === ends.base ? ends.theirs : ends.mine
  return { merged: hasFinalLineFeed ? joinLines(lines) : lines.join('\n'), clean }
}

/** The last paragraph of `text`, if it is a line that points to the cards and `base` lacks it. */
function addedPointer(base: string, text: string): string | undefined {
  const line = linesOf(text).at(-1) ?? ''
  const isAdded = line.includes(CARD_INDEX_PATH) && text.endsWith(`\n\n${line}\n`) && !base.includes(line)
  return isAdded ? `\n${line}\n` : undefined
}

/**
 * The three-way merge of every text. The result has line feeds. These are not conflicts: line endings, the final line
 * feed, changes to neighbouring lines, and text added where the other side added the pointer to the cards.
 */
export function mergeText(
  sides: Sides<string>,
  overlap: Overlap = 'markers',
  leniency: Leniency = {},
): Merge {
  const texts = mapSides(sides, withLineFeeds)
  const { base, mine, theirs } = texts
  if (theirs === base || theirs === mine) return { merged: mine, clean: true }
  if (mine === base) return { merged: theirs, clean: true }

  const pointer = addedPointer(base, mine) ?? addedPointer(base, theirs)
  if (!pointer) return mergeLines(texts, overlap, leniency)
  const bodyOf = (text: string): string =>
    text.endsWith(`\n${pointer}`) ? text.slice(0, -pointer.length) : `${text.trimEnd()}\n`
  const { merged, clean } = mergeLines(mapSides(texts, bodyOf), overlap, leniency)
  return { merged: merged.includes(pointer.trimStart()) ? merged : merged + pointer, clean }
}

/** For two texts with no known ancestor: the lines that both have come once, and each difference is marked. */
export function markDifferences(mine: string, theirs: string): string {
  const passages: string[][] = []
  let [ours, others]: [string[], string[]] = [[], []]
  for (const { value, added, removed } of [
    ...diffArrays(linesOf(mine), linesOf(theirs)),
    { value: [], added: false, removed: false },
  ]) {
    if (removed) ours = value
    else if (added) others = value
    else {
      passages.push(ours.length + others.length > 0 ? OVERLAPS.markers(ours, others) : [], value)
      ;[ours, others] = [[], []]
    }
  }
  return joinLines(passages.flat())
}

/** The edit from `base` to `edited`, merged into `current`, in the form in which a refusal offers it. */
export const carryOver = (
  base: string,
  current: string,
  edited: string,
): RefusalDetails & { kind: 'merge' } => ({
  kind: 'merge',
  current,
  ...mergeText({ base, mine: edited, theirs: current }),
})

/** Refuses a save over a file that has changed since it was opened, and offers the merge instead. */
export function assertUnchanged(
  path: string,
  base: string | undefined,
  current: string,
  edited: string,
): void {
  if (base === undefined || [base, edited].map(withLineFeeds).includes(withLineFeeds(current))) return
  throw new Refusal('error.fileChanged', { path }, carryOver(base, current, edited))
}

/** True if `edited` already includes the change from `base` to `current`. */
export function carries(base: string, current: string, edited: string): boolean {
  const sides = mapSides({ base, mine: edited, theirs: current }, withLineFeeds)
  const { merged, clean } = mergeText(sides, 'mine')
  if (merged.trimEnd() !== sides.mine.trimEnd()) return false
  if (clean) return true
  const lines = mapSides(sides, linesOf)
  const added = diffArrays(lines.base, lines.theirs).flatMap((part) => (part.added ? part.value : []))
  return added.length > 0 && new Set(added).isSubsetOf(new Set(lines.mine))
}

/** Refuses a save that would take back the change from `base` to `current`, and offers the merge instead. */
export function assertCarries(path: string, base: string, current: string, edited: string): void {
  if (!carries(base, current, edited))
    throw new Refusal('error.wouldDropOutsideEdit', { path }, carryOver(base, current, edited))
}
