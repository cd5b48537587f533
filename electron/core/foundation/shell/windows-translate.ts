// Rewrites PowerShell and cmd as the POSIX script that touches the same files, so that one parser reads them all.
// The result is only ever read, never run.
import { MAX_SCRIPT_LENGTH } from './commands.ts'
import { parseScript, type SimpleCommand } from './parse.ts'
import { asPosixCommand, posixNameOf } from './windows-programs.ts'
import { mayBeForWindows } from './windows-signs.ts'
import { inPosixSyntax, quoted } from './windows-syntax.ts'

const MAX_NESTING = 4
const HERE_STRING = /(?<=^|[\s=(])@(['"])\r?\n[^]*?(?:\n\1@|$)/g

function translate(script: string, depth: number): string {
  if (depth > MAX_NESTING) return ''
  const inner = (text: string): string => translate(text, depth + 1)
  return parseScript(inPosixSyntax(script.slice(0, MAX_SCRIPT_LENGTH)))
    .flatMap(({ after = '', words, inputs, outputs, substitutions }) => [
      after,
      ...asPosixCommand(words, after === '|', inner).map(quoted),
      ...inputs.map((file) => `<${quoted(file)}`),
      ...outputs.map((file) => `>${quoted(file)}`),
      // Here a substitution still belongs to the command, without becoming one of its words.
      ...substitutions.map((each) => `2>$(${inner(each)})`),
    ])
    .join(' ')
}

export const asPosixArgv = (argv: string[]): string[] =>
  asPosixCommand(argv, false, (script) => translate(script, 0))

const hasHereDocument = ({ hereDocuments, substitutions }: SimpleCommand): boolean =>
  hereDocuments.length > 0 || substitutions.some((script) => /<<-? ?['"\w]/.test(script))

/** A POSIX script comes back as it is, followed by what it hands to PowerShell or cmd. */
export function asPosixScript(script: string): string {
  if (!mayBeForWindows(script)) return script
  // Only POSIX shells have here-documents, though one of PowerShell's here-strings may quote one.
  const commands = parseScript(script.slice(0, MAX_SCRIPT_LENGTH).replaceAll(HERE_STRING, ''))
  if (!commands.some(hasHereDocument)) return translate(script, 0)
  const handedOver = commands
    .filter(({ words: [program = ''] }) => posixNameOf(program) === 'eval')
    .map(({ words, hereDocuments: [input] }) =>
      input === undefined ? asPosixArgv(words).map(quoted).join(' ') : translate(input, 0),
    )
  return [script, ...handedOver].join('\n')
}
