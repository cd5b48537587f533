const MAX_CHARACTERS = 200_000
/** In one paragraph. Pairing emphasis and link marks takes time with the square of their number. */
const MAX_MARKS = 4000
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])){60}|^[ \t]{200,}[-*+>\d]/m

/** False for text whose parsing would freeze the window or overflow the stack. */
export function isRenderable(text: string): boolean {
  if (text.length > MAX_CHARACTERS || DEEPLY_NESTED.test(text)) return false
  const marks = text.split(/\n[ \t\r]*\n/).map((paragraph) => paragraph.match(/[*_~[\]]/g)?.length ?? 0)
  return marks.reduce((sum, count) => sum + count ** 2, 0) <= MAX_MARKS ** 2
}
