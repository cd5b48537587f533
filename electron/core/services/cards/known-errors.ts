// Tells whether a command's output holds an error that a card describes. Hooks load this file.
import { recorded } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import { saysFailure } from '#core/foundation/shell/failure.ts'
import { codesIn, isSpecific, subjectsIn, wordsIn } from './error-words.ts'

/** A piece of a card that may be a program's own message. */
export interface KnownError {
  words: string[]
  /** The names that the message is about, such as the missing module. */
  subjects: string[]
  /** The card sets it off in quotes, so it holds none of the writer's words. */
  isQuoted: boolean
}

export interface KnownErrors {
  errors: KnownError[]
  /** The first two words of each command that the card quotes. */
  commands: string[]
}

const QUOTED = /```[^\n]*\n([^]*?)```|``(.+?)``|`([^`\n]+)`|“([^”\n]+)”|「([^」\n]+)」|(?<!\S)"([^"\n]+)"/g
const AFTER_COMMAND = /^ ?(?:fail|失败|报错)/
const BEFORE_MESSAGE = /(?:fail(?:s|ed) with|报错)[:： ]*$/
const MOST_ERRORS = 12
const LONGEST_LINE = 400
/** An error stands near one end of a long output. */
const [HEAD_LINES, TAIL_LINES] = [60, 140]
/** Of a quoted message's specific words, the output must have this share. */
const QUOTED_SHARE = 0.75
/** A message with this many specific words is the same error, whichever file or name it is about. */
const TELLING_WORDS = 6

const startsOf = (script: string): string[] =>
  script
    .slice(0, 4000)
    .split(/&&|[;|\n]/)
    .map((command) =>
      command
        .trim()
        .replace(/^(?:\$ |sudo |npx |\w+=\S* )+/, '')
        .split(/\s+/, 2)
        .join(' '),
    )
    .filter((start) => !/^(?:$|(?:cd|head|tail|grep)\b)/.test(start))

function errorsIn(text: string): KnownErrors {
  const quoted: string[] = []
  const messages: string[] = []
  for (const match of text.matchAll(QUOTED)) {
    const lines = match.slice(1).join('').split('\n')
    const isCommand = AFTER_COMMAND.test(text.slice(match.index + match[0].length))
    const isAnnounced = BEFORE_MESSAGE.test(text.slice(Math.max(0, match.index - 20), match.index))
    const isMessage = (line: string): boolean =>
      !isCommand && wordsIn(line).length > 1 && (saysFailure(line) || (isAnnounced && lines.length === 1))
    for (const line of lines) (isMessage(line) ? messages : quoted).push(line)
  }
  const pieces = messages.length > 0 ? messages : text.split(/\n|[.;]\s+(?=[A-Z])|[。；]/)
  return {
    errors: pieces
      .map((piece) => piece.slice(0, LONGEST_LINE))
      .map((piece) => ({ words: wordsIn(piece), subjects: subjectsIn(piece), isQuoted: messages.length > 0 }))
      .filter(({ words }) => words.length > 0)
      .slice(0, MOST_ERRORS),
    commands: quoted.flatMap(startsOf),
  }
}

/** A card's solution is left out, since it names what works. */
export function knownErrorsOf({ title, scenario, problem, extra }: Card): KnownErrors {
  const [inTitle, inProblem] = [errorsIn(title), errorsIn(recorded(problem) || extra)]
  const errors = [...inProblem.errors, ...inTitle.errors]
  // A title often repeats a part of the message, and that part would match other errors too.
  const quoted = inProblem.errors.filter(({ isQuoted }) => isQuoted)
  return {
    errors: quoted.length > 0 ? quoted : errors,
    commands: [...inTitle.commands, ...inProblem.commands, ...errorsIn(scenario).commands],
  }
}

/** The words by which the index finds a card's errors. */
export const lookupWords = ({ errors, commands }: KnownErrors): string[] => [
  ...errors.flatMap(({ words }) => words.filter(isSpecific)),
  ...commands,
]

/** The longest run of words that both lists have. */
function sharedRun(ours: string[], theirs: string[]): string[] {
  let best: string[] = []
  for (const [start, word] of ours.entries())
    for (let at = theirs.indexOf(word); at >= 0; at = theirs.indexOf(word, at + 1)) {
      let length = 1
      while (start + length < ours.length && ours[start + length] === theirs[at + length]) length++
      if (length > best.length) best = ours.slice(start, start + length)
    }
  return best
}

interface Line {
  words: string[]
  subjects: string[]
  codes: string[]
  saysFailure: boolean
}

/** What a command printed as it failed. */
export class FailedCommand {
  readonly #lines: Line[]
  readonly #commands: string[]
  readonly #typed: Set<string>

  constructor(command: string, output: string) {
    const lines = output.split(/[\r\n]+/).filter((line) => line.trim())
    lines.splice(HEAD_LINES, Math.max(0, lines.length - HEAD_LINES - TAIL_LINES))
    this.#lines = lines
      .map((line) => line.slice(0, LONGEST_LINE))
      .map((line) => ({
        words: wordsIn(line),
        subjects: subjectsIn(line),
        codes: codesIn(line),
        saysFailure: saysFailure(line),
      }))
    this.#commands = startsOf(command)
    this.#typed = new Set(wordsIn(command.slice(0, 4000)))
  }

  get lookupWords(): string[] {
    return [...new Set([...this.#lines.flatMap(({ words }) => words.filter(isSpecific)), ...this.#commands])]
  }

  #quotedMatch({ words, subjects }: KnownError, line: Line, isSameCommand: boolean): number {
    const isThere = (word: string): boolean => line.words.includes(word)
    const specific = words.filter(isSpecific)
    const found = specific.filter(isThere).length
    const isAboutSame = found >= TELLING_WORDS || subjects.every(isThere)
    if (!isAboutSame || found < QUOTED_SHARE * specific.length) return 0
    if (words.filter(isThere).length < QUOTED_SHARE * words.length) return 0
    // "Permission denied" could come from anything, so it counts only for the command that the card names.
    return found > 0 || (isSameCommand && words.length > 1) ? found + 0.5 : 0
  }

  #proseMatch({ words, subjects }: KnownError, line: Line): number {
    if (!line.saysFailure || !subjects.every((word) => line.words.includes(word) || this.#typed.has(word)))
      return 0
    const run = sharedRun(words, line.words)
    const specific = run.filter((word) => isSpecific(word) && !this.#typed.has(word)).length
    const isAboutSame = line.subjects.every((word) => words.includes(word))
    if (line.codes.some((code) => words.includes(code)) && (isAboutSame || subjects.length === 0))
      return Math.max(1, specific)
    if (!isAboutSame && specific < 3) return 0
    const namesSubject = line.subjects.some((word) => run.includes(word))
    return run.length >= 3 && (specific >= 2 || namesSubject || (specific === 1 && run.length >= 5))
      ? Math.max(1, specific)
      : 0
  }

  /** How much of one of these errors the output holds: 0 if none, and more for a more exact match. */
  match({ errors, commands }: KnownErrors): number {
    const isSameCommand = commands.some((command) => this.#commands.includes(command))
    let best = 0
    for (const error of errors)
      for (const line of this.#lines)
        best = Math.max(
          best,
          error.isQuoted ? this.#quotedMatch(error, line, isSameCommand) : this.#proseMatch(error, line),
        )
    return best
  }
}
