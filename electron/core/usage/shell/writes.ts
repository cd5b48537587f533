import { basename } from 'node:path'
import type { ShellCommand } from './commands.ts'

const words = (names: string) => new Set(names.split(' '))

const EDITORS = words(
  'tee rm unlink mv truncate patch ed ex vi vim nvim nano sponge set-content add-content out-file remove-item',
)
const COPIERS = words('cp install ln rsync copy-item')
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|deno|bun)$/
const IN_PLACE = /^(?:-[a-zA-Z0-9]*i|--in-place|inplace$)/
const WRITING_CALL = /write|appendFile|open\([^)]{0,500},\s*(?:mode=)?['"][wa]/i
const QUOTED_SKILL_FILE = /['"]([^'"\n]{0,1024}skill\.md)['"]/gi

export const operandsOf = (args: string[]): string[] => args.filter((arg) => !arg.startsWith('-'))

/** True for a program that changes or removes the files that it is given. */
export function editsItsOperands(program: string, args: string[]): boolean {
  return (
    EDITORS.has(program) ||
    (/^(?:sed|perl|awk|ruby)$/.test(program) && args.some((arg) => IN_PLACE.test(arg)))
  )
}

/** Where a copy or move puts each source. The last operand may be a file, or a folder that they go into. */
function destinationsOf(args: string[]): string[] {
  const operands = operandsOf(args)
  const folder = args.includes('-t') ? args[args.indexOf('-t') + 1] : operands.at(-1)
  if (folder === undefined || operands.length < 2) return []
  if (/skill\.md$/i.test(folder)) return [folder]
  return [
    folder,
    ...operands.filter((each) => each !== folder).map((source) => `${folder}/${basename(source)}`),
  ]
}

/** The paths that a command writes or removes, as they were typed. */
export function filesWrittenBy({ program, args, outputs, inline }: ShellCommand): string[] {
  const written = [...outputs]
  if (editsItsOperands(program, args)) written.push(...operandsOf(args))
  if (COPIERS.has(program) || program === 'mv') written.push(...destinationsOf(args))
  if (program === 'dd')
    written.push(...args.filter((arg) => arg.startsWith('of=')).map((arg) => arg.slice(3)))
  if (program === 'curl' || program === 'wget') {
    written.push(
      ...args.filter((_, index) => /^(?:-[a-z]*o|--output(?:-document)?)$/i.test(args[index - 1] ?? '')),
    )
  }
  if (INTERPRETER.test(program) && WRITING_CALL.test(inline)) {
    written.push(...[...inline.matchAll(QUOTED_SKILL_FILE)].map(([, file = '']) => file))
  }
  return written
}
