import { outline } from './markdown.ts'

export const MAX_PRINCIPLES = 15

export interface Principle {
  /** Its first paragraph, without the list marker. */
  text: string
  /** Zero-based lines: where it starts, where its first paragraph ends, and its last line. */
  first: number
  paragraphEnd: number
  last: number
}

const PRINCIPLES_TITLE = /^(?:(?:[\p{L}']+[ -]){0,2}(?:meta)?principles|\p{sc=Han}{0,4}原[则則])$/u
const LIST_MARKER =
  /^( *)(?:(?:[-*+]|\d{1,3}[.)])[ \t\u00a0\u3000]+|\d{1,3}(?:[、．）]|\.(?=\p{sc=Han}))\s*)(?=\S)/u
const THEMATIC_BREAK = /^ {0,3}([-*_])(?: *\1){2,}\s*$/

export function isPrinciplesTitle(title: string): boolean {
  // A title may be numbered, decorated, bilingual or annotated: "2. 🎯 Core principles (at most 15)".
  return title
    .slice(0, 200)
    .normalize('NFKC')
    .toLowerCase()
    .split(/[():/|]| [-–—] /)
    .map((part) => part.replace(/^[一二三四五六七八九十]+、/, '').replaceAll(/^\P{L}+|\P{L}+$/gu, ''))
    .some((part) => PRINCIPLES_TITLE.test(part))
}

export const withoutListMarker = (line: string): string => line.replace(LIST_MARKER, '')

/** The top-level list items directly under a principles heading. */
export function findPrinciples(text: string): Principle[] {
  const principles: Principle[] = []
  let inSection = false
  let open: { principle: Principle; indent: number } | undefined

  for (const [index, { text: line, heading, literal }] of outline(text).entries()) {
    if (heading) inSection = isPrinciplesTitle(heading.title)
    if (heading || THEMATIC_BREAK.test(line)) open = undefined
    else if (inSection && line.trim() !== '') {
      const marker = literal ? null : LIST_MARKER.exec(line)
      const indent = marker?.[1]?.length ?? 0
      if (marker && indent < (open ? open.indent + 2 : 4)) {
        const principle = {
          text: withoutListMarker(line).trim(),
          first: index,
          paragraphEnd: index,
          last: index,
        }
        principles.push(principle)
        open = { principle, indent }
      } else if (open) {
        const { principle } = open
        const continuesParagraph =
          principle.paragraphEnd === index - 1 &&
          !literal &&
          !LIST_MARKER.test(line.trimStart()) &&
          !/^\s*(?:[>|]|[-*+] |<!--)/.test(line)
        if (continuesParagraph) {
          principle.text += ` ${line.trim()}`
          principle.paragraphEnd = index
        }
        if (continuesParagraph || /^\s/.test(line)) principle.last = index
        else open = undefined
      }
    }
  }
  return principles
}

/** Removes one principle, or replaces it with `replacement`. All other bytes stay. */
export function replacePrinciple(text: string, principle: Principle, replacement: string | null): string {
  const lines = text.split('\n')
  const first = lines[principle.first] ?? ''
  const marker = LIST_MARKER.exec(first)?.[0] ?? ''
  const kept = replacement === null ? [] : [marker + replacement + (first.endsWith('\r') ? '\r' : '')]
  return lines.toSpliced(principle.first, principle.last - principle.first + 1, ...kept).join('\n')
}
