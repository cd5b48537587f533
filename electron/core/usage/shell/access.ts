import { basename } from 'node:path'
import { absolutePath, fileAccess, patchAccess, type Access, type Place } from '../skill-files.ts'
import { parseScript, type SimpleCommand } from './parse.ts'

const words = (names: string) => new Set(names.split(' '))

const PRINTERS = words('cat head tail sed awk nl less more bat batcat get-content gc type')
const EDITORS = words(
  'tee rm mv truncate patch ed ex vi vim nvim nano sponge set-content add-content out-file',
)
const COPIERS = words('cp install ln rsync')
const SHELLS = words('sh bash zsh dash pwsh powershell')
const PREFIXES = words('sudo env command time exec if then else do while until ! { export')
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|deno|bun)$/

const MENTION = /skill\.md/i
const IN_PLACE = /^(?:-[a-zA-Z0-9]*i|--in-place|inplace$)/
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s
const VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g
const WRITING_CALL = /write|appendFile|open\([^)]{0,500},\s*(?:mode=)?['"][wa]/i
const QUOTED_SKILL_FILE = /['"]([^'"\n]{0,1024}skill\.md)['"]/gi

/** A glob surveys skills and uses none, and an unknown variable could be anywhere. */
const UNRESOLVED = /[*?$]|\{.*\}/
const MAX_NESTING = 4
const MAX_WORD_LENGTH = 4096

/** A longer quoted word would overflow the stack of a regular expression. */
export const MAX_SCRIPT_LENGTH = 500_000

/** Follows a script's `cd` and its plain variables, to learn which files its commands name. */
class Shell {
  readonly #variables = new Map<string, string>()
  readonly #depth: number
  #place: Place

  constructor(place: Place, depth = 0) {
    this.#place = place
    this.#depth = depth
    this.#variables.set('HOME', place.home)
  }

  #expand(word: string): string {
    return word
      .slice(0, MAX_WORD_LENGTH)
      .replace(
        VARIABLE,
        (whole, braced?: string, bare?: string) => this.#variables.get(braced ?? bare ?? '') ?? whole,
      )
  }

  #files(kind: Access['kind'], files: string[]): Access[] {
    return files
      .map((file) => this.#expand(file))
      .flatMap((file) => (UNRESOLVED.test(file) ? [] : fileAccess(kind, file, this.#place)))
  }

  #withoutPrefixes(all: string[]): string[] {
    for (const [index, word] of all.entries()) {
      const [, name, value = ''] = ASSIGNMENT.exec(word) ?? []
      if (name !== undefined) this.#variables.set(name, this.#expand(value))
      else if (!PREFIXES.has(word)) return all.slice(index)
    }
    return []
  }

  #changeFolder(to = '~'): void {
    const folder = this.#expand(to)
    const known = folder !== '-' && !UNRESOLVED.test(folder)
    this.#place = { ...this.#place, cwd: known ? absolutePath(folder, this.#place) : undefined }
  }

  #programAccess(command: SimpleCommand): Access[] {
    const [path = '', ...args] = this.#withoutPrefixes(command.words)
    const program = basename(path)
      .toLowerCase()
      .replace(/\.exe$/, '')
    const inline = [...args, ...command.hereDocuments].join('\n')

    if (program === 'cd' || program === 'pushd') this.#changeFolder(args.at(-1))
    if (SHELLS.has(program) && this.#depth < MAX_NESTING) {
      const flag = args.findIndex((arg) => /^-(?:[a-z]*c|command)$/i.test(arg))
      const script = flag < 0 ? command.hereDocuments[0] : args[flag + 1]
      return new Shell(this.#place, this.#depth + 1).script(script ?? '')
    }
    if (program === 'apply_patch') return patchAccess(inline, this.#place)
    const inPlace = /^(?:sed|perl|awk)$/.test(program) && args.some((arg) => IN_PLACE.test(arg))
    if (inPlace || EDITORS.has(program)) return this.#files('edit', args)
    if (COPIERS.has(program)) return this.#files('edit', args.slice(-1))
    if (INTERPRETER.test(program) && WRITING_CALL.test(inline)) {
      return this.#files(
        'edit',
        [...inline.matchAll(QUOTED_SKILL_FILE)].map(([, file = '']) => file),
      )
    }
    // Text that is sent to a file never reaches the model.
    const shown = PRINTERS.has(program) && command.outputs.length === 0
    return shown ? this.#files('read', [...args, ...command.inputs]) : []
  }

  run(command: SimpleCommand): Access[] {
    return [...this.#files('edit', command.outputs), ...this.#programAccess(command)]
  }

  script(script: string): Access[] {
    if (!MENTION.test(script)) return []
    return parseScript(script.slice(0, MAX_SCRIPT_LENGTH)).flatMap((command) => this.run(command))
  }
}

/** The SKILL.md files that a script prints or tries to change. Merely naming one is neither. */
export const shellAccess = (script: string, place: Place): Access[] => new Shell(place).script(script)

/** The same, for a program and its arguments. */
export const argvAccess = (argv: string[], place: Place): Access[] =>
  new Shell(place).run({ words: argv, inputs: [], outputs: [], hereDocuments: [] })
