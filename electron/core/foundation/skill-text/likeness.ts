/** The share of their lines that two texts must have in common, to be one skill despite a new name or place. */
const SAME_SKILL = 0.3

/** The lines that say something. */
export const linesOf = (text: string): Set<string> =>
  new Set(
    text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => /[\p{L}\p{N}]/u.test(line)),
  )

export function readsAlike(a: string, b: string): boolean {
  const [one, other] = [linesOf(a), linesOf(b)]
  return one.intersection(other).size / Math.max(1, Math.min(one.size, other.size)) >= SAME_SKILL
}
