import type { PrincipleHistory, Release } from '#shared/model/releases.ts'
import type { Iteration } from '#shared/model/skill.ts'
import { localTime, table } from './terminal.ts'

function credit({ author, proposedBy, summary }: Iteration): string {
  if (summary.code === 'op.gateMerge') return `the confidence gate, run by ${author}`
  return proposedBy === null ? author : `${author}, proposed by ${proposedBy}`
}

export function iterationsText(iterations: Iteration[], releases: Release[]): string {
  if (iterations.length === 0) return 'No history is kept until a skill is adopted.'
  const tagsOn = (iteration: number): string[] =>
    releases.filter((each) => each.iteration === iteration).map(({ tag }) => `[${tag}]`)
  return table(
    iterations.map((each) => [
      [`iteration-${each.iteration}`, ...tagsOn(each.iteration)].join(' '),
      localTime(each.at),
      credit(each),
      each.reason,
    ]),
  )
}

export const principlesText = (principles: PrincipleHistory[]): string =>
  principles
    .flatMap(({ text, current, events }, index) => [
      `${current ? `${index + 1}.` : 'Removed:'} ${text}`,
      ...events.map(
        (event) =>
          `   ${event.kind} ${localTime(event.at)} in iteration-${event.iteration} by ${credit(event)}: ${event.reason}`,
      ),
    ])
    .join('\n')
