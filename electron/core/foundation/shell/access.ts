import { fileAccess, patchAccess, type Access, type Place } from '#core/foundation/transcripts/skill-files.ts'
import { commandsIn, commandsOfArgv, isResolved, type ShellCommand } from './commands.ts'
import { filesWrittenBy } from './writes.ts'

const PRINTERS = new Set('cat head tail sed awk nl less more bat batcat get-content gc type'.split(' '))

function accessOf(command: ShellCommand): Access[] {
  const { program, args, inputs, outputs, inline, place } = command
  // Reading through a glob is browsing and not a use, and a path with an unknown variable could be anywhere.
  const files = (kind: Access['kind'], names: string[]): Access[] =>
    names.filter(isResolved).flatMap((name) => fileAccess(kind, name, place))
  const edits = [
    ...files('edit', filesWrittenBy(command)),
    ...(program === 'apply_patch' ? patchAccess(inline, place) : []),
  ]
  // Text that is sent to a file never reaches the model.
  const shown = PRINTERS.has(program) && outputs.length === 0 && edits.length === 0
  return shown ? files('read', [...args, ...inputs]) : edits
}

/** The SKILL.md files that a script prints or tries to change. Merely naming one is neither. */
export const shellAccess = (script: string, place: Place): Access[] =>
  /skill\.md/i.test(script) ? commandsIn(script, place).flatMap(accessOf) : []

/** The same, for a program and its arguments. */
export const argvAccess = (argv: string[], place: Place): Access[] =>
  argv.some((word) => /skill\.md/i.test(word)) ? commandsOfArgv(argv, place).flatMap(accessOf) : []
