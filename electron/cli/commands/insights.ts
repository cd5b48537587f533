import { describe } from '#shared/messages.ts'
import {
  INSIGHT_DIMENSIONS,
  type Insights,
  type LinkedIn,
  type UnusedGroup,
  type UseSeries,
} from '#shared/model/insights.ts'
import type { TargetStatus } from '#shared/model/targets.ts'
import { points } from '#shared/score.ts'
import { clientIds } from '#core/index.ts'
import { reading, wholeNumber, type Cli } from '../define.ts'
import { listingCostText, targetName } from '../plan-text.ts'
import { table } from '../terminal.ts'

const BARS = '▁▂▃▄▅▆▇█'

const quoted = (word: string): string =>
  /^[\p{L}\p{N}_./:@+-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

const commandOf = (...words: string[]): string => ['skills-manager', ...words.map(quoted)].join(' ')

/** After `--`, an id that starts with a dash is not taken for an option. */
export const withIds = (command: string[], ids: string[], options: string[] = []): string =>
  ids.some((id) => id.startsWith('-'))
    ? commandOf(...command, ...options, '--', ...ids)
    : commandOf(...command, ...ids, ...options)

const switchOff = (ids: string[], { tool, project }: LinkedIn): string =>
  withIds(['switch', 'off'], ids, ['--tool', tool, ...(project === null ? [] : ['--project', project])])

const MOST_NAMED = 20

/** Hundreds of names make no command to read, and a plain tidy hides them too. */
const tidyCommand = ({ tool, skills }: UnusedGroup): string =>
  withIds(['tidy'], skills.length > MOST_NAMED ? [] : skills, ['--tool', tool])

function contextOf({ tool, toolName, project, cost }: TargetStatus) {
  const overBudget = cost.budgetCharacters !== null && cost.characters > cost.budgetCharacters
  const canTidy = overBudget && project === null && clientIds('connection').includes(tool)
  return {
    tool,
    toolName,
    project,
    ...cost,
    overBudget,
    commands: canTidy ? [commandOf('tidy', '--tool', tool)] : [],
  }
}

/** Each finding, with the commands that act on it. */
function reportOf(insights: Insights, targets: TargetStatus[]) {
  return {
    ...insights,
    context: targets.filter(({ cost }) => cost.skills > 0).map(contextOf),
    unused: insights.unused.map((group) => ({ ...group, commands: [tidyCommand(group)] })),
    overlapping: insights.overlapping.map((pair) => ({
      ...pair,
      commands: [withIds(['compare'], [pair.keep, pair.drop])],
    })),
    failing: insights.failing.map((skill) => ({
      ...skill,
      commands: skill.linkedIn.map((where) => switchOff([skill.id], where)),
    })),
    failedPatrols: insights.failedPatrols.map((patrol) => ({
      ...patrol,
      commands: [withIds(['test', 'behavior'], [patrol.skill], ['--agent', patrol.agent])],
    })),
    healthAlerts: insights.healthAlerts.map((alert) => ({
      ...alert,
      commands: [withIds(['health'], [alert.skill])],
    })),
    retirable: insights.retirable.map((skill) => ({
      ...skill,
      commands: skill.linkedIn.map((where) => switchOff([skill.id], where)),
    })),
  }
}

function seriesText(series: UseSeries[]): string {
  const peak = Math.max(...series.flatMap(({ counts }) => counts))
  const bar = (count: number): string =>
    count === 0 ? '·' : BARS.charAt(Math.ceil((count / peak) * BARS.length) - 1)
  return table(
    series.map(({ key, total, counts }) => [`  ${key ?? '(others)'}`, total, counts.map(bar).join('')]),
  )
}

function section<Finding extends { commands: string[] }>(
  title: string,
  findings: Finding[],
  asText: (finding: Finding) => string,
): string[] {
  const lines = findings.flatMap((finding) => [
    `  ${asText(finding)}`,
    ...finding.commands.map((command) => `    ${command}`),
  ])
  return lines.length > 0 ? [[title, ...lines].join('\n')] : []
}

function reportText(report: ReturnType<typeof reportOf>): string {
  const { days, uses, context, unused, overlapping, failing, retirable, failedPatrols, healthAlerts } = report
  const period = days.length === 1 ? 'today' : `in the last ${days.length} days`
  const charts = INSIGHT_DIMENSIONS.map((by) => `Uses ${period}, by ${by}\n${seriesText(uses[by])}`)
  const advice = [
    ...section('Calls going wrong', healthAlerts, ({ skill, said }) => `${skill}: ${describe(said)}`),
    ...section(
      'Patrols that did not pass',
      failedPatrols,
      ({ skill, last }) => `${skill}: ${last && describe(last.said)}`,
    ),
    ...section(
      'Unused',
      unused,
      (group) =>
        `${targetName(group.toolName, group.project)}: ${group.skills.length} unused in the ${group.observedDays} days observed, at about ${group.tokens} tokens a conversation`,
    ),
    ...section(
      'Overlapping',
      [...Map.groupBy(overlapping, ({ keep }) => keep)].map(([keep, pairs]) => ({
        keep,
        others: pairs.map(({ drop, similarity }) => `${drop} (${points(similarity)}% alike)`),
        commands: pairs.flatMap(({ commands }) => commands),
      })),
      ({ keep, others }) => `${keep} may do the same job as ${others.join(', ')}`,
    ),
    ...section(
      'Failing',
      failing,
      ({ id, good, bad, inferredOnly }) =>
        `${id}: ${bad} bad and ${good} good outcomes${inferredOnly ? ', all inferred' : ''}`,
    ),
    ...section(
      'Could retire',
      retirable,
      ({ id, model, withSkill, without }) =>
        `${id}: ${model ?? 'the agent'} passed ${points(without)}% of runs without it, and ${points(withSkill)}% with it`,
    ),
  ]
  const costs = section(
    'Context',
    context,
    (cost) =>
      `${targetName(cost.toolName, cost.project)}: ${listingCostText(cost)}${cost.overBudget ? ' (more than it has room for)' : ''}`,
  )
  return [
    ...(uses.skill.length > 0 ? charts : [`No use was recorded ${period}.`]),
    ...costs,
    ...(advice.length > 0 ? advice : ['The evidence so far shows no unused, overlapping or failing skill.']),
  ].join('\n\n')
}

export function declareInsights({ program, session }: Cli): void {
  reading(
    program,
    'insights',
    'show use over time, context costs, and skills to hide or remove',
    'insights --days 7',
  )
    .option('--days <count>', 'how many days of use to show, at most 90 (default: 30)', wholeNumber)
    .action(async ({ days }) => {
      const insights = await session.look('insights.get', { days })
      session.show(reportOf(insights, await session.call('targets.status', {})), reportText)
    })
}
