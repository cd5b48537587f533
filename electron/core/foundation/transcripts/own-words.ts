// A prompt holds more than the person wrote: what the client and its hooks added, and what the person pasted.

/** Clients wrap what they add in tags such as `<system-reminder>` or `<hook_context>`. HTML has no such names. */
const ADDED = /<([a-z]+(?:[_-][a-z]+)+|skill|timestamp|rules)(?: [^<>]{0,200})?>[^]*?(?:<\/\1>|$)/gi

export const withoutAdditions = (prompt: string): string => prompt.replaceAll(ADDED, ' ').trim()

const FENCED = /```[^]*?(?:```|$)/g
const PASTED_LINE = new RegExp(
  [
    // Indented, quoted, or from a terminal or a diff.
    /^(?: {2,}(?![-*\d ])|\t|[>$+@|{}<#]|\[[^\]]*\]|\d{4}[-/]\d\d|\d\d:\d\d|\d+ \|)/,
    /^\s*(?:at \S+|File "|Traceback|Caused by|goroutine \d|npm (?:ERR|error|warn)|E {2,})/,
    /^[\w.]*(?:Error|Exception|Warning)\b[^\s:]*:|^(?:error|warning|fatal|panic)\b[^:]{0,12}:/,
    /^(?:ERROR|WARN\w*|INFO|DEBUG|FATAL|FAIL\w*|PASS\w*)\b|^[a-z][\w.-]*: .*(?:: |\(\d+\))/,
    /^\S+(?::\d+:|\(\d+,\d+\))|[;{}]$/,
  ]
    .map(({ source }) => source)
    .join('|'),
)
const LONGEST_LINE = 2000
/** In a longer text the request stands at one end, and what was pasted lies between. */
const LINES_AT_EACH_END = 5

/** Leaves out code, logs and stack traces. */
export function withoutPastes(prompt: string): string {
  const lines = prompt
    .replaceAll(FENCED, '\n')
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '')
  lines.splice(LINES_AT_EACH_END, lines.length - 2 * LINES_AT_EACH_END)
  return lines
    .map((line) => line.slice(0, LONGEST_LINE))
    .filter((line) => !PASTED_LINE.test(line))
    .join('\n')
}
