import type { Card, CardContent } from '#shared/model/skill.ts'
import { changing, group, reading, wholeNumber, type Cli } from '../define.ts'
import { listing } from '../terminal.ts'

const FIELDS = {
  title: ['--title <text>', 'the lesson in one line'],
  scenario: ['--scenario <text>', 'what was being done'],
  problem: ['--problem <text>', 'what went wrong'],
  rootCause: ['--root-cause <text>', 'why it went wrong'],
  solution: ['--solution <text>', 'what works'],
  antiPattern: ['--anti-pattern <text>', 'what to avoid'],
  source: ['--source <text>', 'where and when this was learned'],
} as const

const cardOf = <Flags extends Partial<CardContent>>(flags: Flags) =>
  Object.fromEntries(Object.entries(flags).filter(([name]) => name in FIELDS)) as Pick<
    Flags,
    keyof CardContent
  >

const cardTable = (cards: Card[]): string =>
  listing(
    ['CARD', 'TITLE', 'SCENARIO'],
    cards.map((card) => [card.slug + (card.retired ? ' (retired)' : ''), card.title, card.scenario]),
    'No cards. Add one with: skills-manager card add',
  )

export function declareCards({ program, session }: Cli): void {
  const card = group(program, 'card', "add, edit and retire a skill's experience cards", 'card list pdf')

  changing(
    card,
    'add <id>',
    'add an experience card',
    'card add deploy --title "Drain first" --scenario "Rolling restart" --problem "Dropped requests" \\\n' +
      '    --root-cause "No drain" --solution "Drain, then restart" --anti-pattern "kill -9" --source "Outage review"',
  )
    .requiredOption(...FIELDS.title)
    .requiredOption(...FIELDS.scenario)
    .requiredOption(...FIELDS.problem)
    .requiredOption(...FIELDS.rootCause)
    .requiredOption(...FIELDS.solution)
    .requiredOption(...FIELDS.antiPattern)
    .requiredOption(...FIELDS.source)
    .action((id, flags) => session.change('cards.add', { id, card: cardOf(flags) }))

  reading(card, 'list <id>', "list a skill's cards", 'card list deploy')
    .option('--retired', 'include retired cards')
    .action(async (id, { retired }) =>
      session.show(
        (await session.look('cards.list', { id })).filter((each) => retired || !each.retired),
        cardTable,
      ),
    )

  changing(
    card,
    'edit <id> <card>',
    'change some fields of a card',
    'card edit deploy drain-first --solution "Drain for 30 s"',
  )
    .option(...FIELDS.title)
    .option(...FIELDS.scenario)
    .option(...FIELDS.problem)
    .option(...FIELDS.rootCause)
    .option(...FIELDS.solution)
    .option(...FIELDS.antiPattern)
    .option(...FIELDS.source)
    .action((id, slug, flags) => session.change('cards.edit', { id, slug, card: cardOf(flags) }))

  changing(
    card,
    'contradict <id> <card>',
    'say that a card goes against a principle, to propose its revision',
    'card contradict deploy drain-first 3',
  )
    .argument('<principle>', 'its place among the principles, from 1', wholeNumber)
    .action((id, slug, principle) => session.change('cards.contradict', { id, slug, principle }))

  changing(
    card,
    'to-case <id> <card>',
    'add a behaviour case that tests a card',
    'card to-case deploy drain-first',
  )
    .option('--prompt <text>', "the task to set, instead of one made from the card's scenario")
    .action((id, slug, { prompt }) => session.change('cards.toCase', { id, slug, prompt }))

  changing(card, 'retire <id> <card>', 'take a card out of use', 'card retire deploy drain-first').action(
    (id, slug) => session.change('cards.retire', { id, slug }),
  )
  changing(
    card,
    'restore <id> <card>',
    'bring a retired card back',
    'card restore deploy drain-first',
  ).action((id, slug) => session.change('cards.retire', { id, slug, retired: false }))

  changing(card, 'recover <id>', 'bring back cards that something else removed', 'card recover deploy')
    .option('--dismiss', 'leave them out, and stop offering them')
    .action((id, { dismiss }) => session.change('cards.recover', { id, restore: !dismiss }))
}
