import { outline } from '#shared/markdown.ts'
import type { LessonEvidence, RoomAdvice } from '#shared/model/lessons.ts'
import {
  findPrinciples,
  isPrinciplesTitle,
  MAX_PRINCIPLES,
  replacePrinciple,
  withoutListMarker,
  type Principle,
} from '#shared/principles.ts'
import { isChinese, withoutStamp } from '#core/foundation/skill-text/dating.ts'
import { alikePairs, termsIn } from './likeness.ts'
import { clausesOf, forbids } from './stance.ts'

/** The principles without their dates, so that each is recognised after a later revision dates it. */
export const principlesIn = (text: string): Principle[] =>
  findPrinciples(text).map((principle) => ({ ...principle, text: withoutStamp(principle.text) }))

function markerOf(lines: string[], { first }: Principle): string {
  const line = lines[first] ?? ''
  return line.slice(0, line.length - withoutListMarker(line).length)
}

function appended(text: string, last: Principle, previous: Principle | undefined, wording: string): string {
  const lines = text.split('\n')
  const marker = markerOf(lines, last)
  // Some authors number every item 1, and leave the counting to Markdown.
  const repeats = previous && markerOf(lines, previous) === marker
  const next = repeats ? marker : marker.replace(/\d+/, (number) => String(Number(number) + 1))
  // "4." without a space is a marker only before a Chinese character.
  const item = withoutListMarker(next + wording) === wording ? next + wording : `${next} ${wording}`
  const gap = previous && last.first === previous.last + 2 ? [''] : []
  return lines.toSpliced(last.last + 1, 0, ...gap, item).join('\n')
}

function withFirstPrinciple(text: string, wording: string): string {
  const lines = outline(text)
  const title = lines.findIndex(({ heading }) => heading && isPrinciplesTitle(heading.title))
  if (title < 0)
    return `${text.trimEnd()}\n\n## ${isChinese(text) ? '核心原则' : 'Principles'}\n\n1. ${wording}\n`
  const next = lines.findIndex(({ heading }, index) => heading && index > title)
  const raw = text.split('\n')
  const [section, rest] = next < 0 ? [raw, []] : [raw.slice(0, next), raw.slice(next)]
  return [section.join('\n').trimEnd(), '', `1. ${wording}`, '', ...rest].join('\n')
}

type Edit = Pick<LessonEvidence, 'room'> & { text: string }

/** The new principle takes the place that comes free, so that no other changes its number. */
function inFullList(
  text: string,
  principles: Principle[],
  last: Principle,
  wording: string,
  advice?: RoomAdvice,
): Edit {
  const plain = principles.filter(({ paragraphEnd, last: end }) => paragraphEnd === end)
  const named = plain.filter((each) => advice?.principles.includes(each.text))
  // Advice about a principle that has since changed is no longer followed.
  const advised = named.length === advice?.principles.length ? named : []
  const [kept, absorbed] =
    advised.length > 0
      ? advised
      : (alikePairs(plain.map((principle) => ({ ...principle, terms: termsIn(principle.text) }))).next()
          .value ?? [])
  if (kept && absorbed) {
    const merged =
      (advised.length > 0 && advice?.merged) ||
      `${kept.text.replace(/[.。]$/, '')}${isChinese(kept.text) ? '；' : '. '}${absorbed.text}`
    return {
      text: replacePrinciple(replacePrinciple(text, absorbed, wording), kept, merged),
      room: { action: 'merge', principles: [kept.text, absorbed.text] },
    }
  }
  // Authors put what matters most first, so the last one goes. Prohibitions and revised principles stay.
  const dated = new Set(
    findPrinciples(text).flatMap((each) => (withoutStamp(each.text) === each.text ? [] : each.first)),
  )
  const demoted =
    advised[0] ??
    plain.findLast((each) => !dated.has(each.first) && !clausesOf(each.text).some(forbids)) ??
    last
  return {
    text: replacePrinciple(text, demoted, wording),
    room: { action: 'demote', principles: [demoted.text] },
  }
}

/** SKILL.md with this principle, as a new one or instead of the one that it `contradicts`. */
export function withPrinciple(
  text: string,
  wording: string,
  contradicts: string | null,
  advice?: RoomAdvice,
): Edit | undefined {
  const principles = principlesIn(text)
  if (contradicts !== null) {
    const old = principles.find((each) => each.text === contradicts)
    // Whatever is listed under the principle stays.
    return old && { text: replacePrinciple(text, { ...old, last: old.paragraphEnd }, wording), room: null }
  }
  const last = principles.at(-1)
  if (!last) return { text: withFirstPrinciple(text, wording), room: null }
  if (principles.length >= MAX_PRINCIPLES) return inFullList(text, principles, last, wording, advice)
  return { text: appended(text, last, principles.at(-2), wording), room: null }
}
