export interface OutlineLine {
  /** Without its line ending. */
  text: string
  /** Inside front matter, a code fence or an HTML comment, where nothing is structure. */
  literal: boolean
  /** Opens a code fence that nothing closes. */
  unclosedFence?: true
  heading?: { level: number; title: string; underlined?: true }
}

/** Later lines are kept by whoever edits the text, but hold no structure. */
const MAX_LINES = 50_000

const FENCE = /^\s*(`{3,}(?!`)(?=[^`]*$)|~{3,})/
// Chinese writers often leave out the space after the hashes.
const HEADING = /^ {0,3}(#{1,6})(?:[ \t\u00a0\u3000]+|(?=\p{sc=Han})|$)/u

export const closesFence = (line: string, fence: string): boolean =>
  line.includes(fence) && /^(?:`+|~+)$/.test(line.trim())

interface Block {
  opener: string
  closes: (line: string) => boolean
}

function closingTest(line: string, index: number): Block | undefined {
  if (index === 0 && line.trimEnd() === '---')
    return { opener: '---', closes: (each) => each.trimEnd() === '---' }
  if (/^\s*<!--/.test(line) && !line.includes('-->'))
    return { opener: '<!--', closes: (each) => each.includes('-->') }
  const fence = FENCE.exec(line)?.[1]
  return fence ? { opener: fence, closes: (each) => closesFence(each, fence) } : undefined
}

/** Markdown line by line, for editing in place: a syntax tree could not give back the same bytes. */
export function outline(text: string): OutlineLine[] {
  const lines: OutlineLine[] = text
    .split('\n', MAX_LINES)
    .map((line) => ({ text: line.endsWith('\r') ? line.slice(0, -1) : line, literal: false }))
  const neverClosed = new Set<string>()

  for (const [index, line] of lines.entries()) {
    if (line.literal || !line.text) continue
    const block = closingTest(line.text, index)
    if (block) {
      let end = neverClosed.has(block.opener) ? lines.length : index + 1
      while (end < lines.length && !block.closes(lines[end]?.text ?? '')) end++
      // An unclosed block is a slip. Letting it swallow the rest of the file would hide real structure.
      if (end < lines.length) for (const inner of lines.slice(index, end + 1)) inner.literal = true
      else neverClosed.add(block.opener)
      if (!line.literal && FENCE.test(line.text)) line.unclosedFence = true
      continue
    }

    const hashes = HEADING.exec(line.text)
    const underline = /^ {0,3}(={2,}|-{2,})\s*$/.exec(lines[index + 1]?.text ?? '')?.[1]
    if (hashes?.[1]) {
      const title = line.text.slice(hashes[0].length).trim().replace(/ #+$/, '')
      line.heading = { level: hashes[1].length, title }
    } else if (underline && /^\p{L}/u.test(line.text) && !lines[index - 1]?.text.trim()) {
      line.heading = { level: underline.startsWith('=') ? 1 : 2, title: line.text.trim(), underlined: true }
    }
  }
  return lines
}
