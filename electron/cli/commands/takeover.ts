import { changing, type Cli } from '../define.ts'

/** Declare this after the cards, since it adds to their command. */
export function declareTakeover({ program, session }: Cli): void {
  changing(
    program,
    'takeover',
    "import another app's sources, tags, presets, projects and custom tools",
    'takeover --dry-run',
  ).action(() => session.change('takeover.apply', {}))

  const card = program.commands.find((command) => command.name() === 'card') as Cli['program'] | undefined
  if (!card) throw new Error('The card command is not declared yet.')
  changing(card, 'recover <id>', 'bring back cards that something else removed', 'card recover deploy')
    .option('--dismiss', 'leave them out, and stop offering them')
    .action((id, { dismiss }) => session.change('cards.recover', { id, restore: !dismiss }))
}
