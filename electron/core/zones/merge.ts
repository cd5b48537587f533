import { merge } from 'node-diff3'
import { Refusal } from '#shared/errors.ts'
import { withLineFeeds } from './line-endings.ts'

/** Refuses a save over a file that has changed since it was opened, and offers the merge instead. */
export function assertUnchanged(
  path: string,
  base: string | undefined,
  current: string,
  edited: string,
): void {
  if (base === undefined) return
  const [mine, original, theirs] = [edited, base, current].map(withLineFeeds)
  if (original === theirs || mine === theirs) return
  const linesOf = (text = ''): string[] => text.split('\n')
  const { conflict, result } = merge(linesOf(mine), linesOf(original), linesOf(theirs))
  throw new Refusal(
    'error.fileChanged',
    { path },
    { kind: 'merge', current, merged: result.join('\n'), clean: !conflict },
  )
}
