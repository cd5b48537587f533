import { diffArrays } from 'diff'
import { diff3Merge, merge } from 'node-diff3'
import { Refusal, type RefusalDetails } from '#shared/errors.ts'
import { withLineFeeds } from './line-endings.ts'

const linesOf = (text: string): string[] => withLineFeeds(text).split('\n')

/** Both sides' changes, and where they overlap, the winner's. */
export const mergeFavouring = (base: string, winner: string, loser: string): string =>
  diff3Merge(linesOf(winner), linesOf(base), linesOf(loser))
    .flatMap(({ ok, conflict }) => ok ?? conflict?.a ?? [])
    .join('\n')

export function mergeOf(base: string, current: string, edited: string): RefusalDetails & { kind: 'merge' } {
  const { conflict, result } = merge(linesOf(edited), linesOf(base), linesOf(current), {
    label: { a: 'mine', b: 'theirs' },
  })
  return { kind: 'merge', current, merged: result.join('\n'), clean: !conflict }
}

/** Refuses a save over a file that has changed since it was opened, and offers the merge instead. */
export function assertUnchanged(
  path: string,
  base: string | undefined,
  current: string,
  edited: string,
): void {
  if (base === undefined || [base, edited].map(withLineFeeds).includes(withLineFeeds(current))) return
  throw new Refusal('error.fileChanged', { path }, mergeOf(base, current, edited))
}

/** Whether `edited` has the change from `base` to `current` in it. */
export function carries(base: string, current: string, edited: string): boolean {
  if (mergeFavouring(base, edited, current) !== withLineFeeds(edited)) return false
  if (mergeOf(base, current, edited).clean) return true
  const lines = new Set(linesOf(edited))
  const added = diffArrays(linesOf(base), linesOf(current)).flatMap((part) => (part.added ? part.value : []))
  return added.length > 0 && added.every((line) => lines.has(line))
}

/** Refuses a save that would take back the change from `base` to `current`, and offers the merge instead. */
export function assertCarries(path: string, base: string, current: string, edited: string): void {
  if (!carries(base, current, edited))
    throw new Refusal('error.wouldDropOutsideEdit', { path }, mergeOf(base, current, edited))
}
