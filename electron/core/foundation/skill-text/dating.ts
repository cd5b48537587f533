import { outline } from '#shared/markdown.ts'
import { findPrinciples, withoutListMarker, type Principle } from '#shared/principles.ts'

const STAMP = /\s?(?:\(revised \d{4}-\d\d-\d\d\)|[（(]\d{4}-\d\d-\d\d ?修订[）)])(?=[.。]?[ \t]*$)/
const DATE_COMMENT = /^<!-- (?:revised \d{4}-\d\d-\d\d|\d{4}-\d\d-\d\d 修订) -->[ \t]*$/

/** One Chinese character says about as much as three letters. Code is English in any skill, so it is left out. */
export function isChinese(text: string): boolean {
  const prose = text.slice(0, 20_000).replaceAll(/```[^]*?```|`[^`\n]*`|^[\w-]+:/gm, '')
  return (prose.match(/\p{sc=Han}/gu)?.length ?? 0) * 3 > (prose.match(/[a-z]/gi)?.length ?? 0)
}

interface Parsed {
  lines: string[]
  comment: string | undefined
  principles: (Principle & { wording: string; stamp: string })[]
  /** Everything but the principles and the comment. */
  rest: string
}

function parse(text: string): Parsed {
  const all = text.split('\n')
  const literal = outline(text)
  const isComment = (line: string, index: number): boolean =>
    DATE_COMMENT.test(line) && !literal[index]?.literal
  const lines = all.filter((line, index) => !isComment(line, index))
  const rest = [...lines]
  const principles = findPrinciples(lines.join('\n')).map((principle) => {
    const own = lines.slice(principle.first, principle.last + 1)
    rest.fill('', principle.first, principle.last + 1)
    // Renumbering or rewrapping a principle does not change it.
    const wording = withoutListMarker(own.map((line) => line.replace(STAMP, '')).join(' '))
      .replaceAll(/\s+/g, ' ')
      .trim()
    return { ...principle, wording, stamp: STAMP.exec(lines[principle.paragraphEnd] ?? '')?.[0] ?? '' }
  })
  return {
    lines,
    comment: all.findLast(isComment),
    principles,
    rest: rest.filter((line) => line.trim()).join('\n'),
  }
}

/** `wording` is a principle without its date and layout. */
export const principlesOf = (text: string): { text: string; wording: string }[] => parse(text).principles

export const withoutStamp = (principle: string): string => principle.replace(STAMP, '')

export const dateCommentOf = (text: string): string | undefined => parse(text).comment

export const withDateComment = (text: string, comment: string | undefined): string =>
  comment ? `${text}${text.endsWith('\n') ? '' : '\n'}${comment}\n` : text

export const withoutDateComment = (text: string): string => parse(text).lines.join('\n')

/**
 * Dates the change from `before` to `after`, both with plain line feeds. An added or changed principle ends
 * in the date, and any other change sets the one comment on the last line.
 */
export function dateChange(before: string, after: string, day: string): string {
  const [old, next] = [parse(before), parse(after)]
  const chinese = isChinese(after)
  const unmatched = [...old.principles]
  const keptOrder: number[] = []
  let hasUndated = false

  for (const principle of next.principles) {
    const same = unmatched.find(({ wording }) => wording === principle.wording)
    if (same) {
      unmatched.splice(unmatched.indexOf(same), 1)
      keptOrder.push(same.first)
    }
    // A date after a code fence would keep the fence from closing.
    if (/^(?:```|~~~)/.test(principle.wording)) {
      hasUndated ||= !same
      continue
    }
    const stamp = same?.stamp ?? (chinese ? `（${day} 修订）` : ` (revised ${day})`)
    if (same && stamp === principle.stamp) continue
    if (!same) {
      for (let line = principle.first; line < principle.paragraphEnd; line++) {
        next.lines[line] = next.lines[line]?.replace(STAMP, '') ?? ''
      }
    }
    const line = (next.lines[principle.paragraphEnd] ?? '').replace(STAMP, '')
    next.lines[principle.paragraphEnd] = line.trimEnd() + stamp + line.slice(line.trimEnd().length)
  }

  const text = next.lines.join('\n')
  const stamped = next.principles.length - keptOrder.length
  const reordered = keptOrder.some((line, index) => line < (keptOrder[index - 1] ?? 0))
  const onlyLayout = stamped === 0 && text.trimEnd() !== old.lines.join('\n').trimEnd()
  const otherChange =
    old.rest !== next.rest || unmatched.length > stamped || reordered || onlyLayout || hasUndated
  if (!otherChange && stamped === 0) return before

  const comment = otherChange ? `<!-- ${chinese ? `${day} 修订` : `revised ${day}`} -->` : old.comment
  return withDateComment(text, comment)
}
