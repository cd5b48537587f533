export interface SimpleCommand {
  /** Without their quotes. Variables, substitutions and globs are left as written. */
  words: string[]
  /** Files after `<`. */
  inputs: string[]
  /** Files that standard output is sent to. */
  outputs: string[]
  hereDocuments: string[]
  /** The scripts in its `$(…)` and backticks, which run before it does. */
  substitutions: string[]
  /** The separator before it: `|`, `(` and so on. */
  after?: string
}

const SKIPPED = /(?:[^\S\n]+|\\\n|#[^\n]*)+/y
const REDIRECT = /\d?>&|<<<|<<-?|[\d&]?>[>|]?|</y
const SEPARATOR = /[\n;&|()]/y
const UNQUOTED = /(?:[^\s;&|()<>`'"\\$]|\\[^\n])+|[$`]/y
const SINGLE_QUOTED = /'[^']*'/y
const IN_DOUBLE_QUOTES = /(?:[^`"\\$]|\\[^])+|[$`]/y
const IN_HERE_DOCUMENT = /[^`\\$]+|\\?[^]/y
const DOUBLE_QUOTE = /"/y
const BACKTICKED = /`(?:[^`\\]|\\[^])*`/y
/** Each level takes stack. */
const MAX_SUBSTITUTION_DEPTH = 20

// A backslash before a letter, digit or dot is kept: it is far more likely part of a Windows path.
const unescape = (text: string): string => text.replace(/\\([^\w.])/g, '$1')

export const commandOf = (words: string[]): SimpleCommand => ({
  words,
  inputs: [],
  outputs: [],
  hereDocuments: [],
  substitutions: [],
})

class Parser {
  readonly #text: string
  #at = 0
  #depth = 0

  constructor(text: string) {
    this.#text = text
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at
    const taken = pattern.exec(this.#text)?.[0]
    this.#at += taken?.length ?? 0
    return taken
  }

  /** Adds its script to `owner`, and returns it as written. */
  #substitution(owner: SimpleCommand): string | undefined {
    const start = this.#at
    if (this.#text.startsWith('$(', start) && this.#depth < MAX_SUBSTITUTION_DEPTH) {
      this.#at += 2
      this.#depth++
      // Only parsing finds its end, past the quotes and here-documents that it may hold.
      this.commands()
      this.#depth--
    } else if (!this.#take(BACKTICKED)) return undefined
    const written = this.#text.slice(start, this.#at)
    owner.substitutions.push(written.replace(/^(?:\$\(|`)|[)`]$/g, ''))
    return written
  }

  /** Text that `plain` matches, with the substitutions in it. */
  #run(owner: SimpleCommand, plain: RegExp): string {
    for (let value = ''; ;) {
      const part = this.#substitution(owner) ?? unescape(this.#take(plain) ?? '')
      if (!part) return value
      value += part
    }
  }

  /** `undefined` at an open quote or the end. */
  #word(owner: SimpleCommand): string | undefined {
    const start = this.#at
    for (let value = ''; ;) {
      value += this.#run(owner, UNQUOTED)
      const single = this.#take(SINGLE_QUOTED)
      if (single) value += single.slice(1, -1)
      else if (this.#take(DOUBLE_QUOTE)) {
        value += this.#run(owner, IN_DOUBLE_QUOTES)
        if (!this.#take(DOUBLE_QUOTE)) return undefined
      } else return this.#at > start ? value : undefined
    }
  }

  /** Takes the lines up to the one that holds only `delimiter`. */
  #hereDocument(delimiter: string): string {
    const from = this.#at
    while (this.#at < this.#text.length) {
      const start = this.#at
      this.#at = this.#text.indexOf('\n', start) + 1 || this.#text.length
      if (this.#text.slice(start, this.#at).trim() === delimiter) return this.#text.slice(from, start)
    }
    return this.#text.slice(from)
  }

  /** Up to the end of the script, or of the substitution that this is in. */
  commands(): SimpleCommand[] {
    let command = commandOf([])
    const commands = [command]
    const awaited: { owner: SimpleCommand; delimiter: string; isQuoted: boolean }[] = []
    let openBrackets = 0

    for (;;) {
      this.#take(SKIPPED)
      const operator = this.#take(REDIRECT)
      if (operator) this.#take(SKIPPED)
      const separator = this.#take(SEPARATOR)
      if (separator === '(') openBrackets++
      if (separator === ')' && openBrackets-- === 0 && this.#depth > 0) return commands
      for (const { owner, delimiter, isQuoted } of separator === '\n' ? awaited.splice(0) : []) {
        const body = this.#hereDocument(delimiter)
        owner.hereDocuments.push(body)
        if (!isQuoted && this.#depth === 0) new Parser(body).#run(owner, IN_HERE_DOCUMENT)
      }
      if (separator) {
        commands.push((command = { ...commandOf([]), after: separator }))
        continue
      }

      const start = this.#at
      const value = this.#word(command)
      if (value === undefined) {
        if (operator) continue
        return commands
      }
      if (operator === undefined) command.words.push(value)
      else if (operator === '<') command.inputs.push(value)
      else if (operator === '<<' || operator === '<<-') {
        const isQuoted = /['"\\]/.test(this.#text.slice(start, this.#at))
        awaited.push({ owner: command, delimiter: value.replace(/^\\/, ''), isQuoted })
      } else if (/^[1&]?>[>|]?$/.test(operator)) command.outputs.push(value)
    }
  }
}

/**
 * Enough of the shell's grammar to tell commands, arguments and redirections apart. It stops at an open quote.
 * The unbash library is too large for a hook that runs before every shell command.
 */
export const parseScript = (script: string): SimpleCommand[] => new Parser(script).commands()
