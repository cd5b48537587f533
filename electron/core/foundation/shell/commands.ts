import { basename } from 'node:path'
import { absolutePath, type Place } from '#core/foundation/transcripts/skill-files.ts'
import { commandOf, parseScript, type SimpleCommand } from './parse.ts'

/** One command of a script, with its known variables filled in. */
export interface ShellCommand {
  /** Its file name alone, in lower case. */
  program: string
  args: string[]
  inputs: string[]
  outputs: string[]
  /** Its arguments and here-documents as one text, for a program that takes a script or a patch. */
  inline: string
  place: Place
}

const SHELLS = new Set('sh bash zsh dash pwsh powershell'.split(' '))
const PREFIXES = new Set(
  'sudo env command time timeout nice exec nohup uv poetry run npx bunx if then else do while until ! { export'.split(
    ' ',
  ),
)
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s
const VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g
const MAX_NESTING = 4
const MAX_WORD_LENGTH = 4096

/** A longer quoted word would overflow the stack of a regular expression. */
export const MAX_SCRIPT_LENGTH = 500_000

/** False for a word with a glob or an unknown variable in it. */
export const isResolved = (word: string): boolean => !/[*?$]|\{.*\}/.test(word)

/** Follows a script's `cd`, its plain variables, its substitutions and the shells that it starts. */
class Shell {
  readonly #variables = new Map<string, string>()
  /** They come last, so that a command stays next to the one that it is piped to. */
  readonly #substituted: ShellCommand[][] = []
  readonly #outerPlaces: Place[] = []
  readonly #depth: number
  /** The shell whose variables a substitution sees. */
  readonly #outer: Shell | undefined
  #place: Place

  constructor(place: Place, depth = 0, outer?: Shell) {
    this.#place = place
    this.#depth = depth
    this.#outer = outer
    if (!outer) this.#variables.set('HOME', place.home)
  }

  #variable(name: string): string | undefined {
    return this.#variables.get(name) ?? (this.#outer && this.#outer.#variable(name))
  }

  #expand(word: string, limit = MAX_WORD_LENGTH): string {
    return word.slice(0, limit).replace(VARIABLE, (whole, braced?: string, bare?: string) => {
      const name = braced ?? bare ?? ''
      return (name === 'PWD' ? this.#place.cwd : this.#variable(name)) ?? whole
    })
  }

  #withoutPrefixes(all: string[]): string[] {
    for (const [index, word] of all.entries()) {
      const [, name, value = ''] = ASSIGNMENT.exec(word) ?? []
      if (name !== undefined) this.#variables.set(name, this.#expand(value))
      // A prefix may have options of its own, as in `sudo -n` or `timeout 5`.
      else if (!PREFIXES.has(word) && !(index > 0 && /^(?:-|\d+[smh]?$)/.test(word))) return all.slice(index)
    }
    return []
  }

  #changeFolder(to = '~'): void {
    const known = to !== '-' && isResolved(to)
    this.#place = { ...this.#place, cwd: known ? absolutePath(to, this.#place) : undefined }
  }

  #innerScript(program: string, args: string[], command: SimpleCommand): string | undefined {
    if (program === 'eval') return args.join(' ')
    if (!SHELLS.has(program) && program !== 'script') return undefined
    const flag = args.findIndex((arg) => /^-(?:[a-z]*c|-?command)$/i.test(arg))
    return flag < 0 ? command.hereDocuments[0] : args[flag + 1]
  }

  run(command: SimpleCommand): ShellCommand[] {
    if (command.after === '(' || command.words[0] === 'pushd') this.#outerPlaces.push(this.#place)
    if (command.after === ')' || command.words[0] === 'popd')
      this.#place = this.#outerPlaces.pop() ?? this.#place
    for (const script of this.#depth < MAX_NESTING ? command.substitutions : [])
      this.#substituted.push(new Shell(this.#place, this.#depth + 1, this).script(script))
    const [path = '', ...words] = this.#withoutPrefixes(command.words)
    const program = basename(this.#expand(path))
      .toLowerCase()
      .replace(/\.(?:exe|cmd)$/, '')
    const [args = [], inputs = [], outputs = []] = [words, command.inputs, command.outputs].map((list) =>
      list.map((word) => this.#expand(word)),
    )
    const own = {
      program,
      args,
      inputs,
      outputs,
      inline: this.#expand([...words, ...command.hereDocuments].join('\n'), MAX_SCRIPT_LENGTH),
      place: this.#place,
    }

    if (program === 'cd' || program === 'pushd') this.#changeFolder(args.at(-1))
    // A loop's variable stands for any of its words, as a brace pattern does.
    if (program === 'for' && args[0] && args.length > 2) {
      this.#variables.set(args[0], args.length === 3 ? (args[2] ?? '') : `{${args.slice(2).join()}}`)
    }
    const inner = this.#depth < MAX_NESTING ? this.#innerScript(program, words, command) : undefined
    return inner === undefined ? [own] : [own, ...new Shell(this.#place, this.#depth + 1).script(inner)]
  }

  script(script: string): ShellCommand[] {
    const own = parseScript(script.slice(0, MAX_SCRIPT_LENGTH)).flatMap((command) => this.run(command))
    return [...own, ...this.#substituted.flat()]
  }
}

export const commandsIn = (script: string, place: Place): ShellCommand[] => new Shell(place).script(script)

export const commandsOfArgv = (argv: string[], place: Place): ShellCommand[] =>
  new Shell(place).run(commandOf(argv))
