import { expect, test } from 'vitest'
import { sourceIn } from '#support/source-text.ts'
import { commands } from './index.ts'

/** Only an agent calls these, through `skills-manager mcp`. */
const FOR_AGENTS = [
  'agents.search',
  'agents.load',
  'agents.outcome',
  'agents.runnables',
  'agents.route',
  'agents.run',
]

function missingFrom(folder: string): string[] {
  const code = sourceIn(folder).replace(
    '`tests.${layer}`',
    "'tests.trigger' 'tests.behavior' 'tests.benchmark' 'tests.all'",
  )
  return Object.keys(commands).filter(
    (name) => !code.includes(`'${name}'`) && !code.includes(`command="${name}"`),
  )
}

test('the app calls every command', () => {
  // It asks in two steps, `runnables.route` and `runnables.run`, so that what runs is what was shown.
  // It shows a card from `cards.list`, and its own scans keep the cards' counts current.
  // Its list of skills is `skills.listing`, and a skill's files come with `skills.show`.
  const byOtherMeans = ['cards.show', 'cards.count', 'runnables.ask', 'skills.list', 'files.list']
  expect(missingFrom('renderer').toSorted()).toEqual([...FOR_AGENTS, ...byOtherMeans].toSorted())
})

test('the command line calls every command, but for those that only keep a window quick', () => {
  // Two are short forms of lists, and one is the last answer of `fit.refresh`.
  const forSpeed = ['review.count', 'skills.listing', 'fit.get']
  expect(missingFrom('electron/cli').toSorted()).toEqual([...forSpeed, ...FOR_AGENTS].toSorted())
  expect(missingFrom('electron/mcp').filter((name) => FOR_AGENTS.includes(name))).toEqual([])
})
