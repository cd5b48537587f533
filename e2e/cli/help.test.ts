import { Command, CommanderError, type CommandUnknownOpts } from '@commander-js/extra-typings'
import { expect, test, vi } from 'vitest'
import { commandsIn } from '#core/foundation/shell/commands.ts'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

/** The whole command tree, caught as the command line is about to parse `--help`. */
async function declaredProgram() {
  const parse = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue(new Command())
  process.argv = ['node', 'skills-manager', '--help']
  await import('../../electron/cli/index.ts')
  await vi.waitUntil(() => parse.mock.contexts.length > 0, 30_000)
  const [program] = parse.mock.contexts
  parse.mockRestore()
  return program as CommandUnknownOpts
}

const withDescendants = (command: CommandUnknownOpts): CommandUnknownOpts[] => [
  command,
  ...command.commands.flatMap(withDescendants),
]

const pathOf = (command: CommandUnknownOpts): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name()

/** The arguments as a shell would pass them. */
const argumentsOf = (example: string) => commandsIn(example, { home: '/home', cwd: '/home' })[0].args

test("each command's --help has an example that parses, and that reaches that command", async () => {
  const program = await declaredProgram()
  const commands = withDescendants(program)
  let printed = ''
  let reached: CommandUnknownOpts | undefined
  const write = (text: string) => void (printed += text)
  for (const command of commands) {
    command.configureOutput({ writeOut: write, writeErr: write })
    if (command.commands.length === 0) command.action(() => void (reached = command))
  }
  const run = async (args: string[]) => {
    printed = ''
    reached = undefined
    await program.parseAsync(args, { from: 'user' }).catch((error) => {
      if (!(error instanceof CommanderError)) throw error
    })
    return { printed, reached }
  }

  expect(commands.length).toBeGreaterThan(100)
  for (const command of commands) {
    const path = pathOf(command)
    const help = await run([...path.split(' ').slice(1), '--help'])
    const example = /\nExample:\n {2}(skills-manager (?:\\\n|.)+)/.exec(help.printed)?.[1]
    expect.soft(example, path).toBeDefined()
    if (!example) continue
    const parsed = await run(argumentsOf(example))
    expect.soft(parsed.printed, example).toBe('')
    expect.soft(withDescendants(command).includes(parsed.reached), `${path}: ${example}`).toBe(true)
  }
})

test('the main help sorts every command under a heading', () => {
  const help = cliFor(new Home()).ok('--help')
  expect(help).toMatch(/^Keep a library:\n {2}list [^]*^Run a skill as a program:\n {2}runnables /m)
  expect(help).not.toContain('Commands:')
})

test('the main help leads with a dozen commands and names the rest, which --help-all describes', () => {
  const cli = cliFor(new Home())
  const [help, all] = [cli.ok('--help'), cli.ok('--help-all')]
  const [, everyday, rest] = /^Everyday commands:\n([^]+?)\n\n([^]+)/m.exec(help)
  expect(everyday.match(/^ {2}\S+ +\S/gm)).toHaveLength(12)
  const described = all.match(/(?<=^ {2})[a-z][\w-]+/gm).filter((name) => name !== 'help')
  expect(rest.split(/\s+/)).toEqual(expect.arrayContaining(described))
  expect(all).toMatch(/^ {2}patrol +run a skill's cases/m)
})
