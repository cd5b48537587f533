import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings'
import { declareAll } from '../../electron/cli/all-commands.ts'
import { Session } from '../../electron/cli/session.ts'

function leavesOf(command: CommandUnknownOpts, parent = ''): [name: string, takesYes: boolean][] {
  const name = `${parent}${command.name()}`
  if (command.commands.length > 0) return command.commands.flatMap((child) => leavesOf(child, `${name} `))
  return [[name, command.options.some(({ long }) => long === '--yes')]]
}

const program = new Command()
declareAll({ program, session: new Session({}, import.meta.dirname) })

/** Every command of the command line, and whether it takes `--yes`. */
export const COMMANDS = new Map(program.commands.flatMap((command) => leavesOf(command)))

export const commandIn = (line: string) => COMMANDS.keys().find((name) => `${line} `.startsWith(`${name} `))
