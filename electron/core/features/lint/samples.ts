import type { OutlineLine } from '#shared/markdown.ts'

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/
const INDENTED = /^(?: {4}|\t)/
const HEADING_WITH_BLANK = /\[(?!unreleased)\p{L}[^\]]+\](?![([])/iu
const SKILL_PATH = /^(?:\.\/)?(?:references?|scripts|assets|resources|\.\.)\//

/** Reads fences as their author meant them: in lists and quotes too, and nested in a Markdown sample. */
function isFenced(lines: OutlineLine[], at: number): boolean {
  const open: { fence: string; language: string }[] = []
  for (const [index, { text }] of lines.entries()) {
    if (index >= at && open.length === 0) return index > at
    const [, fence, language = ''] = FENCE.exec(text) ?? []
    if (!fence) continue
    const inner = open.at(-1)
    if (inner && !language && fence.startsWith(inner.fence)) open.pop()
    else if (!inner || (language && /^(?:md|markdown)$/i.test(inner.language))) open.push({ fence, language })
  }
  return open.length === 0
}

function isIndentedCode(lines: OutlineLine[], at: number): boolean {
  const lead = lines.findLastIndex(({ text }, index) => index <= at && text.trim() && !INDENTED.test(text))
  const text = lines[lead]?.text ?? ''
  return lead < at && !/^\s/.test(text) && !LIST_ITEM.test(text) && !lines[lead + 1]?.text.trim()
}

/** As in `[Output]: report.md`, which defines a link that nothing uses. */
function isUnusedDefinition(lines: OutlineLine[], at: number): boolean {
  const label = /^\s*(\[[^\]]+\]):\s+\S+$/.exec(lines[at]?.text ?? '')?.[1]?.toLowerCase()
  return !!label && !lines.some(({ text }, index) => index !== at && text.toLowerCase().includes(label))
}

/** Whether a link may belong to a document that the skill shows. Asked only of one that leads nowhere. */
export function isInSample(lines: OutlineLine[], at: number, path: string): boolean {
  const isInTemplate =
    !SKILL_PATH.test(path) &&
    lines.some(({ heading }, index) => index < at && heading && HEADING_WITH_BLANK.test(heading.title))
  return isInTemplate || isFenced(lines, at) || isIndentedCode(lines, at) || isUnusedDefinition(lines, at)
}
