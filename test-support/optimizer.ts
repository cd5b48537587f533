import { DIMENSIONS } from '#shared/model/optimize.ts'
import type { ModelRequest } from './models.ts'

export const isEvaluator = ({ system }: ModelRequest) => system.startsWith('You evaluate an agent skill')
export const isOptimiser = ({ system }: ModelRequest) => system.startsWith('You improve an agent skill')

/** The line that the scripted optimiser adds in a round. A scripted agent can look for it in the skill. */
export const addedIn = (round: number) => `Check the result, as round ${round} advises.`
export const FEEDBACK = 'Say how to check the result.'

/** An evaluator's answer with this total. */
export function evaluation(total: number, feedback = total < 90 ? [FEEDBACK] : []) {
  const share = (index: number) => Math.floor((total + index) / DIMENSIONS.length)
  return {
    feedback: feedback.map((text) => ({ dimension: 'executability', text })),
    scores: Object.fromEntries(DIMENSIONS.map((dimension, index) => [dimension, share(index)])),
  }
}

interface Script {
  /** The total of the live text, then of each round's candidate. */
  totals?: number[]
  /** A round's replacements, instead of adding `addedIn(round)`. */
  replace?: (round: number, text: string) => { from: string; to: string }[] | undefined
  /** Answers the router, the simulated agent and the judge. */
  otherwise?: (request: ModelRequest) => unknown
}

/**
 * An `answer` for `startModel` that plays the evaluator and the optimiser. It goes by the request alone, so it
 * answers a resumed run as it would have the first.
 */
export function scriptedOptimizer({ totals = [60, 88], replace, otherwise }: Script = {}) {
  return (request: ModelRequest): unknown => {
    if (!isEvaluator(request) && !isOptimiser(request))
      return otherwise ? otherwise(request) : { status: 400, text: 'The script has no answer to this' }
    const { text, earlierAttempts } = JSON.parse(request.prompt)
    if (isEvaluator(request)) {
      const round = [3, 2, 1].find((each) => text.includes(addedIn(each))) ?? 0
      return evaluation(totals[round] ?? totals.at(-1))
    }
    const round = earlierAttempts.length + 1
    const last = text
      .split('\n')
      .findLast((line) => /^(?!<!--)\S/.test(line) && text.split(line).length === 2)
    return {
      summary: `Says how to check the result (round ${round}).`,
      replacements: replace?.(round, text) ?? [{ from: last, to: `${last}\n\n${addedIn(round)}` }],
    }
  }
}
