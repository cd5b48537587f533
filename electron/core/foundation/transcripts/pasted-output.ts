// A hook imports this on every prompt.

/** How a line of a stack trace, a log, or a compiler's or test runner's output begins. */
const OUTPUT_LINE = new RegExp(
  `^\\s*(?:${[
    /at \S+(?: \S+)? ?\(.*\)|at \S+:\d+|File ".+", line \d|Traceback |Caused by: |goroutine \d|thread '|#\d+ +\S+[ (]/,
    /(?:Uncaught |Unhandled exception\. |Exception in thread ".+" |E +)?[\w.$:]*(?:Error|Exception|Warning)\b ?[:([]/,
    /(?:[Ee]rror|[Ww]arning|[Ff]atal|panic|note|help|hint|remote)(?: ?\[?[A-Z]+\d+\]?)?: /,
    /\W{0,4}(?:ERROR|ERR|FATAL|WARN|WARNING|INFO|DEBUG|TRACE|FAIL|FAILED|FAILURE|PASS|PASSED|BUILD)\b|npm (?:ERR|WARN|error|warn)/,
    /\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|\[?\d\d:\d\d:\d\d|\d+(?:\.\d+){3} |\d+:\d+ +(?:error|warning)/,
    /(?:--> )?\S+\.\w+(?::\d+|\(\d+,\d+\)|: line \d)|(?:ba|z)?sh: |make(?:\[\d\])?: |curl: |\$ \w/,
    /[✓✔✗✕✖×●❯] |={4,} \w|(?:Tests?|Test Files|Test Suites):? +\d|(?:added|collected|found) \d+ \w/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
)

/** A line that a person may have typed beside the output: it has no indent, label, path or column of figures. */
const isSentence = (line: string): boolean => !/^\s|^\S+: |\S[/\\]\S|\d\.\d| {2}/.test(line)

/** A prompt without the logs and stack traces that were pasted into it. Code and prose stay. */
export const withoutPastedOutput = (prompt: string): string =>
  prompt
    .split(/\r?\n(?:[ \t]*\r?\n)+/)
    .map((paragraph) => {
      const lines = paragraph.split(/\r?\n/)
      const isOutput = lines.map((line) => OUTPUT_LINE.test(line.slice(0, 300)))
      const [first, last] = [isOutput.indexOf(true), isOutput.lastIndexOf(true)]
      if (first < 0) return paragraph
      const asks = (line: string, at: number) => /[?？]\s*$/.test(line) && at === lines.length - 1
      const isTyped = (line: string, at: number) =>
        (at < first && (at === 0 || isSentence(line))) || (at > last && isSentence(line)) || asks(line, at)
      return lines.filter(isTyped).join('\n')
    })
    .join('\n\n')
