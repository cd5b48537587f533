import { searchCards } from '#shared/card-search.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { describe } from '#shared/messages.ts'
import { areWithheld, type ProblemCount, type SkillCard } from '#shared/model/lessons.ts'
import { CARD_FIELDS, type CardContent } from '#shared/model/skill.ts'
import { proofCounts, proofVerdict } from '#shared/proof-words.ts'
import { changing, group, reading, wholeNumber, type Cli } from '../define.ts'
import { lines, listing, paragraphs } from '../terminal.ts'

export const FIELDS = {
  title: ['--title <text>', 'the lesson in one line'],
  scenario: ['--scenario <text>', 'what was being done'],
  problem: ['--problem <text>', 'what went wrong'],
  rootCause: ['--root-cause <text>', 'why it went wrong'],
  solution: ['--solution <text>', 'what works'],
  antiPattern: ['--anti-pattern <text>', 'what to avoid'],
  source: ['--source <text>', 'where and when this was learned'],
} as const

export const cardOf = <Flags extends Partial<CardContent>>(flags: Flags) =>
  Object.fromEntries(Object.entries(flags).filter(([name]) => name in FIELDS)) as Pick<
    Flags,
    keyof CardContent
  >

const VERDICTS = {
  'too-few': 'too few uses',
  unclear: 'unclear',
  helping: 'helping',
  'not-helping': 'not helping',
}

const timesDelivered = ({ delivered }: SkillCard): string =>
  `${delivered} ${delivered === 1 ? 'time' : 'times'}`
const outOf = ({ problems, uses }: ProblemCount): string => (uses > 0 ? `${problems}/${uses}` : '-')

function proofCell({ proof }: SkillCard): string {
  if (!proof) return '-'
  const { before, since, verdict } = proof
  return before.uses + since.uses > 0
    ? `${outOf(before)} → ${outOf(since)}, ${VERDICTS[verdict]}`
    : 'no uses read'
}

const remedies = ({ skill, slug, proof }: SkillCard): string | false =>
  proof?.verdict === 'not-helping' &&
  lines(
    `${slug} is not helping. Reword it, or propose it as a principle in SKILL.md:`,
    `  skills-manager card edit ${skill} ${slug} --solution TEXT`,
    `  skills-manager card promote ${skill} ${slug}`,
  )

const cardText = (card: SkillCard): string =>
  paragraphs(
    card.title + (card.retired ? ' (retired)' : ''),
    lines(
      ...CARD_FIELDS.map(
        (field) => card[field] && `${FIELDS[field][0].slice(2).split(' ')[0]}: ${card[field]}`,
      ),
      card.extra,
    ),
    lines(
      `Delivered ${timesDelivered(card)}.`,
      ...(card.retired ? [] : [...proofCounts(card.proof), ...proofVerdict(card.proof)]).map((each) =>
        describe(each),
      ),
    ),
    remedies(card),
  )

async function catchUp(session: Cli['session'], skill?: string): Promise<void> {
  await session.call('app.scan', {
    quick: true,
    cards: true,
    before: skill === undefined ? 'cards.all' : 'cards.list',
    skill,
  })
  // The cards matter more than their latest counts.
  await session.call('cards.count', {}).catch((error: unknown) => {
    if (!['error.diskFull', 'error.readOnly'].includes(toFailure(error).said.code)) throw error
  })
}

const cardTable = (cards: SkillCard[], ifEmpty: string): string =>
  listing(
    ['SKILL', 'CARD', 'TITLE', 'DELIVERED', 'PROBLEM BEFORE → SINCE', 'SOLUTION'],
    cards.map((card) => [
      card.skill,
      card.slug + (card.retired ? ' (retired)' : ''),
      card.title,
      timesDelivered(card),
      proofCell(card),
      card.solution,
    ]),
    ifEmpty,
  )

const HOW_TO_ADD = 'Add one with: skills-manager card add SKILL --title TEXT --solution TEXT'

/** `undefined` if no skill goes by that name. */
async function cardsOfSkill(
  session: Cli['session'],
  id: string,
): Promise<{ cards: SkillCard[]; warning: string } | undefined> {
  try {
    const { id: skill, risks = [] } = await session.call('files.list', { id, withRisks: true })
    const cards = (await session.call('cards.list', { id })).map((card) => ({ ...card, skill }))
    const warning = areWithheld(cards, risks)
      ? `\nAgents are not sent these cards, because one has a serious risk. See: skills-manager show ${skill}`
      : ''
    return { cards, warning }
  } catch (error) {
    if (error instanceof Refusal && error.said.code === 'error.noSuchSkill') return undefined
    throw error
  }
}

export function declareCards({ program, session }: Cli): void {
  const card = group(program, 'card', 'add, find, edit and retire experience cards', 'card list pdf')

  changing(
    card,
    'add <id>',
    'add an experience card; a title and a solution are enough',
    'card add deploy --title "Drain first" --solution "Drain the node, then restart it"',
  )
    .requiredOption(...FIELDS.title)
    .requiredOption(...FIELDS.solution)
    .option(...FIELDS.scenario)
    .option(...FIELDS.problem)
    .option(...FIELDS.rootCause)
    .option(...FIELDS.antiPattern)
    .option(...FIELDS.source)
    .action((id, flags) => session.change('cards.add', { id, card: cardOf(flags) }))

  reading(
    card,
    'list [words...]',
    "list all cards, a skill's cards, or those with some words",
    'card list lock file',
  )
    .option('--retired', 'include retired cards')
    .option('--search', "search every skill's cards, even for a word that names a skill")
    .action(async (words, { retired, search }) => {
      const typed = words.join(' ')
      const mayBeSkill = words.length === 1 && !search
      await catchUp(session, mayBeSkill ? typed : undefined)
      const own = mayBeSkill ? await cardsOfSkill(session, typed) : undefined
      const cards = own?.cards ?? searchCards(await session.call('cards.all', { retired }), typed)
      const ifEmpty = own
        ? `${typed} has no cards. ${HOW_TO_ADD}\nTo search every card for this word, add --search.`
        : typed
          ? `No card has the words “${typed}”.`
          : `No cards. ${HOW_TO_ADD}`
      session.show(
        cards.filter((each) => retired || !each.retired),
        (shown) => paragraphs(cardTable(shown, ifEmpty) + (own?.warning ?? ''), ...shown.map(remedies)),
      )
    })

  reading(
    card,
    'show <id> <card>',
    'show a card, and whether it helps',
    'card show deploy drain-first',
  ).action(async (id, typed) => {
    await catchUp(session, id)
    session.show(await session.call('cards.show', { id, slug: typed }), cardText)
  })

  changing(
    card,
    'promote <id> <card>',
    'propose a card as a principle',
    'card promote deploy drain-first',
  ).action((id, slug) => session.change('cards.promote', { id, slug }))

  changing(
    card,
    'edit <id> <card>',
    'change some fields of a card; an empty text removes a field',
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
