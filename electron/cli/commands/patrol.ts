import { describeForTerminal } from '#shared/messages.ts'
import type { Patrol } from '#shared/model/optimize.ts'
import { dollars } from '#shared/test-outcomes.ts'
import { changing, group, reading, wholeNumber, type Cli } from '../define.ts'
import { agentOption, amount, outlastingAgents } from '../spending.ts'
import { table } from '../terminal.ts'

const lastText = ({ last }: Patrol): string =>
  last ? `${last.verdict}: ${describeForTerminal(last.said)}` : 'not run yet'

const listText = (patrols: Patrol[]): string =>
  table(
    patrols.map((patrol) => [
      patrol.skill,
      patrol.everyDays === 1 ? 'every day' : `every ${patrol.everyDays} days`,
      patrol.agent,
      `up to ${dollars(patrol.maxCostUsd)}`,
      `due ${patrol.dueAt <= Date.now() ? 'now' : new Date(patrol.dueAt).toLocaleDateString('sv')}`,
      lastText(patrol),
    ]),
  )

export function declarePatrol({ program, session }: Cli): void {
  const patrol = group(
    program,
    'patrol',
    "run a skill's cases on the real agent every so often",
    'patrol list',
  )

  changing(patrol, 'set <id>', 'start a patrol, or change it', 'patrol set deploy --every 7 --max-cost 1')
    .requiredOption('--every <days>', 'the days between runs, at most 365', wholeNumber)
    .addOption(agentOption())
    .option('--max-cost <usd>', 'the cap on each run', amount)
    .action((id, { every, agent, maxCost }) =>
      session.change('patrols.set', { id, everyDays: every, agent, maxCostUsd: maxCost }),
    )

  changing(patrol, 'end <id>', 'end a patrol', 'patrol end deploy').action((id) =>
    session.change('patrols.set', { id, everyDays: null }),
  )

  reading(patrol, 'list', 'list the patrols, and how each last went', 'patrol list').action(async () =>
    session.show(await session.look('patrols.list', {}), (patrols) =>
      patrols.length > 0
        ? listText(patrols)
        : 'No patrols. Start one with: skills-manager patrol set ID --every 7',
    ),
  )

  reading(patrol, 'run', 'run the patrols that are due; exits 1 unless they pass', 'patrol run').action(
    async () => {
      const ran = await outlastingAgents(session.call('patrols.run', {}))
      session.show(ran, () =>
        ran.length > 0 ? table(ran.map((each) => [each.skill, lastText(each)])) : 'No patrol is due.',
      )
      if (ran.some(({ last }) => last?.verdict !== 'pass')) process.exitCode = 1
    },
  )
}
