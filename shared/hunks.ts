import { diffArrays } from 'diff'

/** One run of changed lines, which can be taken without the others. */
export interface Hunk {
  /** The zero-based line of the earlier text at which it starts. */
  start: number
  removed: string[]
  added: string[]
  /** The unchanged lines on either side. */
  above: string[]
  below: string[]
}

const CONTEXT_LINES = 2
const MAX_EDITS = 5000

/** Texts that are too far apart to compare in a moment make one hunk. */
export function hunksOf(before: string, after: string): Hunk[] {
  const [removed, added] = [before.split('\n'), after.split('\n')]
  const parts = diffArrays(removed, added, { maxEditLength: MAX_EDITS })
  if (!parts) return [{ start: 0, removed, added, above: [], below: [] }]

  const hunks: Hunk[] = []
  let start = 0
  let above: string[] = []
  let open: Hunk | undefined
  for (const part of parts) {
    if (part.added || part.removed) {
      if (!open) hunks.push((open = { start, removed: [], added: [], above, below: [] }))
      open[part.added ? 'added' : 'removed'] = part.value
    } else {
      if (open) open.below = part.value.slice(0, CONTEXT_LINES)
      above = part.value.slice(-CONTEXT_LINES)
      open = undefined
    }
    if (!part.added) start += part.value.length
  }
  return hunks
}

/** `hunks` are some of those of `before`, in their order. */
export const withHunks = (before: string, hunks: Hunk[]): string =>
  hunks
    .reduceRight(
      (lines, { start, removed, added }) => [
        ...lines.slice(0, start),
        ...added,
        ...lines.slice(start + removed.length),
      ],
      before.split('\n'),
    )
    .join('\n')

export const signedLines = ({ above, removed, added, below }: Hunk): { sign: string; text: string }[] => [
  ...above.map((text) => ({ sign: ' ', text })),
  ...removed.map((text) => ({ sign: '-', text })),
  ...added.map((text) => ({ sign: '+', text })),
  ...below.map((text) => ({ sign: ' ', text })),
]
