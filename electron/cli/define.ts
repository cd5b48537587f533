import { InvalidArgumentError, type Command } from '@commander-js/extra-typings'
import { Refusal } from '#shared/errors.ts'
import { editableText, expandPath, homeOf, readBytes, readStream, targetAt } from '#core/index.ts'
import type { Session } from './session.ts'

/** Where a group of commands is declared, and the session that their actions run in. */
export interface Cli {
  program: Command
  session: Session
}

type Parent = Pick<Command, 'command'>

export const exampleText = (example: string): string => `\nExample:\n  skills-manager ${example}`

/** A command that only holds others. */
export const group = (parent: Parent, name: string, description: string, example: string) =>
  parent.command(name).description(description).addHelpText('after', exampleText(example))

/** What is declared on this runs when the group is named without a command. */
export const asDefaultOf = (parent: Parent): Parent =>
  ({ command: (usage: string) => parent.command(usage, { isDefault: true }) }) as Parent

/** A command that only reads. */
export function reading<Usage extends string>(
  parent: Parent,
  usage: Usage,
  description: string,
  example: string,
) {
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print the result alone, as JSON')
    .addHelpText('after', exampleText(example))
}

/** A command that runs as an operation. */
export function changing<Usage extends string>(
  parent: Parent,
  usage: Usage,
  description: string,
  example: string,
) {
  return reading(parent, usage, description, example)
    .option('--dry-run', 'show the plan and change nothing')
    .option('-y, --yes', 'agree to what the plan asks')
    .option('--reason <text>', 'why, for the log and the history')
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text.trim())) throw new InvalidArgumentError('Give a whole number from 1 up.')
  return Number(text)
}

/** `3`, or `iteration-3` as the history names it. */
export const iterationNumber = (text: string): number => wholeNumber(text.replace(/^iteration-/, ''))

/** A shell leaves the `~` in `--file=~/a` and in quotes. */
export const typedPath = (path: string): string => expandPath(homeOf(process.env), path)

/** The standard input, and what a shell makes of `<(command)`. */
const HANDED_OVER = /^(?:-|\/dev\/stdin|\/(?:dev|proc\/self)\/fd\/(\d+))$/

/** A text file that the user names, or with `-` the standard input. */
export function readTextFile(typed: string): string {
  const path = typed.startsWith('~') ? typedPath(typed) : typed
  if (path !== '-' && !targetAt(path)) throw new Refusal('error.noSuchPath', { path })
  const stream = HANDED_OVER.exec(path)
  const text = editableText(stream ? readStream(Number(stream[1] ?? 0), path) : readBytes(path))
  if (text === null) throw new Refusal('error.notText', { path })
  return text
}
