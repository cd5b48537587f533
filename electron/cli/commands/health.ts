import { Option } from '@commander-js/extra-typings'
import { describeForTerminal } from '#shared/messages.ts'
import { type Figures, type SkillHealth, successPercent } from '#shared/model/health.ts'
import type { Call } from '#shared/model/runnable.ts'
import { reading, wholeNumber, type Cli } from '../define.ts'
import { localTime, table, lines, listing } from '../terminal.ts'

const rowOf = (name: string, figures: Figures): (string | number)[] => [
  `  ${name}`,
  figures.calls,
  figures.successRate === null ? '-' : `${successPercent(figures)}%`,
  figures.degraded,
  figures.failed,
  figures.p95Milliseconds === null ? '-' : `${Math.round(figures.p95Milliseconds)} ms`,
  Object.entries(figures.errors)
    .map(([type, count]) => `${type} ${count}`)
    .join(', '),
]

const outcomeOf = ({ status, degraded, error }: Call): string =>
  (degraded ? 'degraded' : status) + (error ? ` (${error})` : '')

function healthText(health: SkillHealth, inDetail: boolean): string {
  const { skill, days, versions, rejected, pending, latest, alerts } = health
  const rows = versions.flatMap((own) => [
    rowOf(own.version, own),
    ...own.daily.flatMap((day, index) => (inDetail && day.calls > 0 ? [rowOf(`  ${days[index]}`, day)] : [])),
  ])
  return lines(
    `${skill}, since ${days[0]}`,
    ...alerts.map(({ said }) => `  ${describeForTerminal(said)}`),
    listing(
      ['  Version', 'Calls', 'Success', 'Degraded', 'Failed', 'P95', 'Errors'],
      rows,
      '  No call has reached its code.',
    ),
    rejected + pending > 0 && `  Not counted: ${rejected} rejected, ${pending} pending.`,
    inDetail &&
      latest.length > 0 &&
      `\nLatest calls\n${table(latest.map((call) => [`  ${call.requestId}`, localTime(call.at), call.version, outcomeOf(call)]))}`,
  )
}

const callText = (call: Call): string =>
  table([
    ['request', call.requestId],
    ['skill', `${call.skill} ${call.version}`],
    ['at', `${localTime(call.at)}, from ${call.caller}`],
    ['outcome', outcomeOf(call)],
    ['took', `${Math.round(call.milliseconds)} ms`],
    ['attempts', call.attempts],
  ]) + (call.detail ? `\n\n${call.detail}` : '')

export function declareHealth({ program, session }: Cli): void {
  reading(
    program,
    'health [id]',
    "show runnable skills' success rate, P95 latency and errors, by version",
    'health restart-service --days 30',
  )
    .option('--days <count>', 'how many days to cover, at most 90 (default: 7)', wholeNumber)
    .addOption(new Option('--request <id>', 'show one call, by its request id').conflicts('days'))
    .action(async (id, { days, request }) => {
      if (request !== undefined)
        return session.show(await session.call('health.call', { requestId: request }), callText)
      session.show(
        await session.look('health.list', { id, days }),
        (skills) =>
          skills.map((health) => healthText(health, id !== undefined)).join('\n\n') ||
          'No runnable skill was called in that time.',
      )
    })
}
