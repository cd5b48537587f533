export interface SimpleCommand {
  /** Without their quotes. Variables and globs are left as written. */
  words: string[]
  /** Files after `<`. */
  inputs: string[]
  /** Files that standard output is sent to. */
  outputs: string[]
  hereDocuments: string[]
  /** The separator before it: `|`, `(` and so on. */
  after?: string
}

const TOKEN = new RegExp(
  [
    String.raw`(?<skip>[^\S\n]+|\\\n|#[^\n]*)`,
    String.raw`(?<redirect>\d?>&|<<<|<<-?|[\d&]?>[>|]?|<)`,
    String.raw`(?<separator>[\n;&|()\x60])`,
    String.raw`(?<word>(?:[^\s;&|()<>\x60'"\\]|\\[^\n]|'[^']*'|"(?:[^"\\]|\\[^])*")+)`,
  ].join('|'),
  'y',
)

// A backslash before a letter, digit or dot is kept: it is far more likely part of a Windows path.
const unescape = (text: string): string => text.replace(/\\([^\w.])/g, '$1')

const unquote = (word: string): string =>
  word.replace(
    /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\[^]/g,
    (whole, single?: string, double?: string) => single ?? unescape(double ?? whole),
  )

const emptyCommand = (): SimpleCommand => ({ words: [], inputs: [], outputs: [], hereDocuments: [] })

/** The text up to the line that holds only `delimiter`, and the position after that line. */
function hereDocument(script: string, from: number, delimiter: string): { body: string; end: number } {
  for (let start = from; start < script.length;) {
    const end = script.indexOf('\n', start) + 1 || script.length
    if (script.slice(start, end).trim() === delimiter) return { body: script.slice(from, start), end }
    start = end
  }
  return { body: script.slice(from), end: script.length }
}

/** Enough of the shell's grammar to tell commands, arguments and redirections apart. It stops at an open quote. */
export function parseScript(script: string): SimpleCommand[] {
  let command = emptyCommand()
  const commands = [command]
  const awaited: { owner: SimpleCommand; delimiter: string }[] = []
  const tokens = new RegExp(TOKEN)
  let operator: string | undefined

  for (let token = tokens.exec(script); token; token = tokens.exec(script)) {
    const { redirect, separator, word } = token.groups ?? {}
    if (redirect !== undefined) operator = redirect
    else if (separator !== undefined) {
      for (const { owner, delimiter } of separator === '\n' ? awaited.splice(0) : []) {
        const { body, end } = hereDocument(script, tokens.lastIndex, delimiter)
        owner.hereDocuments.push(body)
        tokens.lastIndex = end
      }
      commands.push((command = { ...emptyCommand(), after: separator }))
      operator = undefined
    } else if (word !== undefined) {
      const value = unquote(word)
      if (operator === undefined) command.words.push(value)
      else if (operator === '<') command.inputs.push(value)
      else if (operator === '<<' || operator === '<<-') awaited.push({ owner: command, delimiter: value })
      else if (/^[1&]?>[>|]?$/.test(operator)) command.outputs.push(value)
      operator = undefined
    }
  }
  return commands
}
