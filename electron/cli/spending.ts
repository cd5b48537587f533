import { InvalidArgumentError, Option } from '@commander-js/extra-typings'
import { Refusal } from '#shared/errors.ts'
import { describeForTerminal } from '#shared/messages.ts'
import type { TestPlan } from '#shared/model/testing.ts'
import { clientIds } from '#core/index.ts'
import { agrees, isInteractive, warn } from './terminal.ts'
import { estimateText, unseenText } from './test-text.ts'

export function amount(text: string): number {
  if (!/^\$?(?:\d+\.?\d*|\.\d+)$/.test(text.trim()))
    throw new InvalidArgumentError('Give a number, such as 0.5.')
  return Number(text.replace('$', ''))
}

export const modelOption = () => new Option('--model <name>', 'the model, as NAME or VENDOR:NAME')
export const judgeOption = () => new Option('--judge <name>', 'the model that grades assertions')
export const agentOption = () => new Option('--agent <tool>', 'the agent to run').choices(clientIds('tests'))
export const yesOption = () =>
  new Option(
    '-y, --yes',
    'agree to the default agent, and to new cases and their scripts, after printing them',
  )
export const maxCostOption = () =>
  new Option('--max-cost <usd>', 'stop once this much is spent').argParser(amount)

/** The notices that may be worth a Ctrl+C before anything is spent. */
const WARNINGS = [
  'selftest.noSandbox',
  'behavior.overCap',
  'optimize.overCap',
  'behavior.risky',
  'behavior.unknownField',
  'behavior.unknownFieldNear',
  'behavior.toolsNotSet',
  'regress.moreRuns',
]

/** Says what a run will cost, and asks about an agent that nobody chose and cases that nobody saw. Returns their digest. */
export async function announce(plan: TestPlan, yes: boolean | undefined): Promise<string | undefined> {
  if (plan.modelCalls + plan.agentRuns > 0) warn(estimateText(plan))
  for (const said of plan.notices) if (WARNINGS.includes(said.code)) warn(describeForTerminal(said))
  const unchosen = plan.notices.find(({ code }) => code === 'behavior.defaultAgent')
  if (unchosen) {
    warn(describeForTerminal(unchosen))
    if (!yes && !isInteractive()) throw new Refusal('error.confirmAgent', unchosen.params)
    if (!yes && !(await agrees('Start it?'))) throw new Refusal('error.cancelled')
  }
  if (!plan.unseen) return undefined
  warn(unseenText(plan.unseen))
  if (!yes && !isInteractive()) throw new Refusal('error.confirmCases')
  if (!yes && !(await agrees('Run them?'))) throw new Refusal('error.cancelled')
  return plan.unseen.digest
}

const keepWaiting = (): void => {}

/** The first Ctrl+C cancels. A second would end us in the two seconds that an agent has to stop, and leave it running. */
export async function outlastingAgents<Result>(call: Promise<Result>): Promise<Result> {
  process.on('SIGINT', keepWaiting)
  try {
    return await call
  } finally {
    process.off('SIGINT', keepWaiting)
  }
}
