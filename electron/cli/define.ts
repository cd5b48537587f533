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

/** A command declared on the result is the one that runs when only the group is named. */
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

/** A parser for a number that is written as `pattern` and passes `isAllowed`. Anything else is answered with `advice`. */
export const numberParser =
  (pattern: RegExp, advice: string, isAllowed: (value: number) => boolean = () => true) =>
  (text: string): number => {
    if (!pattern.test(text.trim()) || !isAllowed(Number(text))) throw new InvalidArgumentError(advice)
    return Number(text)
  }

export const DECIMAL = /^\d*\.?\d+$/
export const wholeNumber = numberParser(/^[1-9]\d{0,8}$/, 'Give a whole number from 1 up.')

/** Commander gives an empty list where the core expects no list. */
export const ifAny = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined)

export const NO_DOWNLOAD_OPTION = ['--no-download', 'do not download the search model, now or later'] as const
export const FILE_OPTION = ['--file <file>', 'the new text; - reads the standard input'] as const
export const BASE_OPTION = [
  '--base <file>',
  'the version that you edited; without it, the history is searched for that version',
] as const

/** `3`, or `iteration-3` as the history names it. */
export const iterationNumber = (text: string): number => wholeNumber(text.replace(/^iteration-/, ''))

/** Expands `~`, which a shell does not do in `--file=~/a` or in quotes. */
export const typedPath = (path: string): string => expandPath(homeOf(process.env), path)

/** Paths that stand for an open stream: the standard input, or a shell's `<(command)`. */
const STREAM_PATH = /^(?:-|\/dev\/stdin|\/(?:dev|proc\/self)\/fd\/(\d+))$/

/** A text file that the user names, or with `-` the standard input. */
export function readTextFile(typed: string): string {
  const path = typed.startsWith('~') ? typedPath(typed) : typed
  if (path !== '-' && !targetAt(path)) throw new Refusal('error.noSuchPath', { path })
  const stream = STREAM_PATH.exec(path)
  const text = editableText(stream ? readStream(Number(stream[1] ?? 0), path) : readBytes(path))
  if (text === null) throw new Refusal('error.notText', { path })
  return text
}
