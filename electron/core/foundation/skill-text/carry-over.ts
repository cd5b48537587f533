import { hunksOf, withHunks, type Hunk } from '#shared/hunks.ts'
import { mergeOf } from './merge.ts'

const endOf = ({ start, removed }: Hunk): number => start + removed.length
const isLineForLine = ({ removed, added }: Hunk): boolean => removed.length === added.length

/** Neighbours clash only if both add or drop lines, for then nothing says how they fit together. */
const clash = (first: Hunk, next: Hunk): boolean =>
  endOf(first) > next.start || (endOf(first) === next.start && ![first, next].some(isLineForLine))

/** A three-way merge takes changes to neighbouring lines for a conflict, and principles are neighbouring lines. */
function sideBySide(base: string, current: string, edited: string): string | undefined {
  const both = [...hunksOf(base, current), ...hunksOf(base, edited)]
  const hunks = [...new Map(both.map((hunk) => [JSON.stringify(hunk), hunk])).values()].sort(
    (a, b) => a.start - b.start || endOf(a) - endOf(b),
  )
  const clashes = hunks.some((hunk, index) =>
    hunks.slice(index + 1, index + 2).some((next) => clash(hunk, next)),
  )
  return clashes ? undefined : withHunks(base, hunks)
}

/** Dating a file gives it a final line feed, which is no change to its last line. */
const ended = (text: string): string => (text.endsWith('\n') ? text : `${text}\n`)

/** The change from `base` to `edited`, made to `current`. It is not clean if both changed the same lines. */
export function carryOver(base: string, current: string, edited: string): ReturnType<typeof mergeOf> {
  const merge = mergeOf(base, current, edited)
  const merged = merge.clean ? undefined : sideBySide(ended(base), ended(current), ended(edited))
  return merged === undefined ? merge : { ...merge, merged, clean: true }
}
