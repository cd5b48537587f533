// What the command line and the app both say about a trial.
import { message, type Message } from './messages.ts'
import { DECIDERS, TRIAL_VERSIONS, type Trial } from './model/trials.ts'
import { points } from './score.ts'

/** The kinds of evidence that decided at least one outcome. */
export const decidersOf = ({ comparison }: Trial) =>
  DECIDERS.filter((by) => TRIAL_VERSIONS.some((version) => comparison[version].decidedBy[by]))

export const conclusionOf = ({ canary, comparison }: Trial): Message[] =>
  canary?.said ?? [message(`trial.conclusion.${comparison.conclusion}`)]

export function differenceOf({ canary, comparison: { difference } }: Trial): Message[] {
  if (!difference) return []
  const { mean, low, high } = difference
  const said = message('trial.difference', { mean: points(mean), low: points(low), high: points(high) })
  return canary ? [said] : [said, message('trial.caution')]
}

export const leftOutOf = ({ path: project, leftOut }: Trial['projects'][number]): Message[] =>
  leftOut.map(({ toolName: tool, why, path }) => message(`trial.leftOut.${why}`, { tool, project, path }))
