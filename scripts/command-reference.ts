// `npm run docs` writes the manual's list of commands from their declarations. --print prints it instead.
import { writeFileSync } from 'node:fs'
import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings'
import { declareAll, sectionsOf } from '../electron/cli/all-commands.ts'
import { Session } from '../electron/cli/session.ts'

const INTRODUCTION = `<!-- Written by \`npm run docs\`. Edit the declarations in electron/cli/commands instead. -->

# Commands

\`skills-manager COMMAND --help\` explains each option and gives an example. The common options \`--json\`, \`--dry-run\`,
\`--yes\` and \`--reason\` are not listed here. [Formats](formats.md#command-output) has the
exit codes, the JSON and the environment variables.`

const COMMON = new Set(['--json', '--dry-run', '--yes', '--reason'])

function linesOf(command: CommandUnknownOpts, parent = ''): string[] {
  const path = `${parent}${command.name()}`
  if (command.commands.length > 0) return command.commands.flatMap((child) => linesOf(child, `${path} `))
  const operands = command.registeredArguments.map((operand) => {
    const name = `${operand.argChoices?.join('|') ?? operand.name().toUpperCase()}${operand.variadic ? '…' : ''}`
    return operand.required ? name : `[${name}]`
  })
  const options = command.options.flatMap(({ long, hidden }) =>
    !long || hidden || COMMON.has(long) ? [] : long,
  )
  const usage = [path, ...operands].join(' ')
  const aliases = command.aliases().map((alias) => ` (also \`${parent}${alias}\`)`)
  const sentence = command.description().replace(/(?<!\?)$/, '.')
  const flags = options.length > 0 ? ` \`${options.join(' ')}\`` : ''
  return [`\`${usage}\`${aliases.join('')}: ${sentence}${flags}`]
}

const program = new Command()
declareAll({ program, session: new Session({}, import.meta.dirname) })
const sections = sectionsOf(program).map(({ heading, commands }) => {
  const lines = commands.flatMap((command) => linesOf(command))
  return `## ${heading.replace(/:$/, '')}\n\n${lines.map((line) => `- ${line}`).join('\n')}`
})
const page = `${[INTRODUCTION, ...sections].join('\n\n')}\n`

if (process.argv.includes('--print')) process.stdout.write(page)
else writeFileSync(new URL('../docs/reference/commands.md', import.meta.url), page)
