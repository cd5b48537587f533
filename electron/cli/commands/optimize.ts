import { Refusal } from '#shared/errors.ts'
import { describe, describeForTerminal } from '#shared/messages.ts'
import type { OptimizePlan, OptimizeRun } from '#shared/model/optimize.ts'
import { dollars } from '#shared/test-outcomes.ts'
import { conclusionOf, endingText, roundName, scoreRows, spendingText } from '#core/index.ts'
import { asDefaultOf, exampleText, reading, wholeNumber, type Cli } from '../define.ts'
import { diffText } from '../plan-text.ts'
import { regressionText } from '../regression-text.ts'
import type { Session } from '../session.ts'
import {
  agentOption,
  announce,
  maxCostOption,
  modelOption,
  outlastingAgents,
  yesOption,
} from '../spending.ts'
import { agrees, isInteractive, localTime, table, warn } from '../terminal.ts'
import { testPlanText } from '../test-text.ts'

const POLL_MS = 500

function runText(run: OptimizeRun): string {
  const { id, skill, rounds, best, regression, notices, file } = run
  const diff = best === null ? null : rounds[best]?.diff
  return [
    `${skill}, run ${id}: ${endingText(run).toUpperCase()}`,
    table(scoreRows(run)),
    ...rounds.flatMap(({ discarded }, index) =>
      discarded ? `Discarded ${roundName(index, best)}. ${describe(discarded)}` : [],
    ),
    ...(diff ? [diffText(diff)] : []),
    ...(regression ? [regressionText(regression)] : []),
    [
      describeForTerminal(conclusionOf(run)),
      ...notices.map((notice) => `Note: ${describeForTerminal(notice)}`),
      spendingText(run),
      `Report: ${file}`,
    ].join('\n'),
  ].join('\n\n')
}

function listText(runs: OptimizeRun[]): string {
  if (runs.length === 0) return 'There are no runs.'
  const rows = runs.map((run) => {
    const { id, at, skill, state, stage, ending, rounds, best, cost, outcome } = run
    return [
      id,
      localTime(at),
      skill,
      ending ? endingText(run) : `${state} at ${stage}`,
      rounds[0]?.evaluation?.total ?? '-',
      (best === null ? null : rounds[best]?.evaluation?.total) ?? '-',
      cost.usd === null ? 'not known' : dollars(cost.usd),
      outcome?.replaceAll('-', ' ') ?? '-',
    ]
  })
  return table([['RUN', 'WHEN', 'SKILL', 'STATE', 'LIVE', 'BEST', 'COST', 'OUTCOME'], ...rows])
}

/** Waits for the run that `isOurs` picks out, telling of each stage, and shows how it ended. */
async function follow(
  session: Session,
  skill: string | undefined,
  isOurs: (run: OptimizeRun) => boolean,
  running: Promise<OptimizeRun>,
): Promise<void> {
  const look = async () => (await session.call('optimize.list', { id: skill })).find(isOurs)
  let told = ''
  const tell = (run: OptimizeRun | undefined): void => {
    const now = run?.state === 'running' ? `Run ${run.id}: ${run.stage}` : told
    if (now !== told) warn((told = now))
  }
  // If the skill is removed meanwhile, the run's own ending says so.
  const timer = setInterval(() => void look().then(tell, () => {}), POLL_MS)
  try {
    const run = await outlastingAgents(running)
    session.show(run, runText)
    if (run.error) warn(`error: ${describeForTerminal(run.error)}`)
    if (run.ending !== 'success') process.exitCode = 1
  } catch (error) {
    const run = error instanceof Refusal && error.said.code === 'error.cancelled' && (await look())
    if (run && run.state === 'paused') warn(`Paused. To go on: skills-manager optimize resume ${run.id}`)
    throw error
  } finally {
    clearInterval(timer)
  }
}

/** Says how many past prompts there are, and asks before any is sent. */
async function askAboutPastPrompts({ notices }: OptimizePlan, yes: boolean | undefined): Promise<void> {
  const said = notices.find(({ code }) => code.startsWith('optimize.pastPrompts'))
  if (said) warn(describeForTerminal(said))
  if (said?.code !== 'optimize.pastPromptsSent' || yes) return
  if (!isInteractive()) throw new Refusal('optimize.confirmPastPrompts')
  if (!(await agrees('Send them?'))) throw new Refusal('error.cancelled')
}

export function declareOptimize({ program, session }: Cli): void {
  const optimize = program
    .command('optimize')
    .description('evaluate a skill, try small changes on a copy, test them, and put the best in Review')
    .addHelpText('after', "\nFor a run's options: skills-manager optimize start --help")
    .addHelpText('after', exampleText('optimize deploy --model claude-sonnet-5-5'))

  reading(
    asDefaultOf(optimize),
    'start <id>',
    'begin a run; the word start can be left out',
    'optimize deploy --real --max-cost 2',
  )
    .addOption(modelOption())
    .addOption(maxCostOption())
    .option('--judge <name>', 'the model that evaluates, and grades assertions')
    .option('--real', 'also test the best candidate on the real agent')
    .addOption(agentOption().implies({ real: true }))
    .option(
      '--past-prompts',
      'also send the past prompts that the skill missed, once you agree to their count',
    )
    .option('--dry-run', 'only estimate the cost')
    .addOption(yesOption())
    .action(async (id, { model, maxCost, judge, real, agent, pastPrompts, dryRun, yes }) => {
      const options = { id, model, judge, real, agent, maxCostUsd: maxCost }
      const without = await session.look('optimize.plan', options)
      const input = { ...options, pastPrompts: pastPrompts && without.pastPrompts?.digest }
      const plan = input.pastPrompts ? await session.call('optimize.plan', input) : without
      if (dryRun) return session.show(plan, testPlanText)
      await askAboutPastPrompts(plan, yes)
      const seen = await announce(plan, yes)
      const [last] = await session.call('optimize.list', { id })
      const isNew = (run: OptimizeRun): boolean => run.id > (last?.id ?? 0)
      await follow(session, id, isNew, session.call('optimize.start', { ...input, seen }))
    })

  reading(optimize, 'resume', 'go on with a run that was paused or ended in an error', 'optimize resume 3')
    .argument('<run>', 'its number', wholeNumber)
    .addOption(maxCostOption())
    .action(async (run, { maxCost }) => {
      await session.call('app.scan', { quick: true, before: 'optimize.resume' })
      const resumed = session.call('optimize.resume', { run, maxCostUsd: maxCost })
      await follow(session, undefined, ({ id }) => id === run, resumed)
    })

  reading(optimize, 'list [id]', 'list runs, newest first', 'optimize list deploy').action(async (id) =>
    session.show(await session.look('optimize.list', { id }), listText),
  )
}
