// Fits the weights of the cues for a correction by logistic regression, and prints cross-validated figures.
// Run it after changing a cue: node scripts/sandbox.js scripts/fit-corrections.ts
import { writeFileSync } from 'node:fs'
import { chanceOf, LEAST_CHANCE } from '#core/services/learning/corrections.ts'
import { cuesOf } from '#core/services/learning/cues.ts'
import { exchangesIn } from '#core/services/learning/exchanges.ts'
import type { Exchange } from '#core/services/learning/lesson.ts'
import { conversationsIn } from '#support/lesson-sets.ts'

const FOLDS = 10
const ROUNDS = 600
const STEP = 1
/** Keeps weights small, so that no cue decides alone. */
const PENALTY = 4

/** The sets are full of near misses, which would otherwise teach that "that's wrong" speaks against a correction. */
const NEVER_AGAINST = new Set(
  'refuses forbids obliges general ours contrast directs repeats faults objects objectsWithRule editsAgain'.split(
    ' ',
  ),
)
const SUMMARY =
  'I went through the surrounding material first, made the smallest adjustment that covers your request, and confirmed afterwards that everything else behaves exactly like it did earlier.'

/** Real agents say more than those of the sets, and often end with an offer. */
function wordy(exchange: Exchange, offers: boolean): Exchange {
  const offer = offers && !/[?？]$/.test(exchange.report) ? ' Shall I go on?' : ''
  return { ...exchange, report: `${SUMMARY} ${exchange.report}${offer}` }
}

interface Example {
  /** Versions of one conversation stay in one fold. */
  fold: number
  set: string
  cues: string[]
  isCorrection: boolean
}

function fit(examples: Example[]): Record<string, number> {
  const weights: Record<string, number> = {}
  for (let round = 0; round < ROUNDS; round++) {
    const slopes = new Map<string, number>()
    for (const { cues, isCorrection } of examples) {
      const error = Number(isCorrection) - chanceOf(cues, weights)
      for (const cue of cues) slopes.set(cue, (slopes.get(cue) ?? 0) + error)
    }
    for (const [cue, slope] of slopes) {
      const weight = weights[cue] ?? 0
      const next = weight + (STEP * (slope - PENALTY * weight)) / examples.length
      weights[cue] = NEVER_AGAINST.has(cue) ? Math.max(0, next) : next
    }
  }
  const rounded = Object.entries(weights).map(([cue, weight]) => [cue, Number(weight.toFixed(2))] as const)
  return Object.fromEntries(rounded.sort((a, b) => b[1] - a[1]))
}

function crossValidate(name: string, examples: Example[]): void {
  const judged = Array.from({ length: FOLDS }, (_, fold) => {
    const weights = fit(examples.filter((example) => example.fold !== fold))
    return examples
      .filter((example) => example.fold === fold)
      .map((example) => ({ ...example, isFound: chanceOf(example.cues, weights) >= LEAST_CHANCE }))
  }).flat()
  for (const [set, all] of Map.groupBy(judged, (example) => example.set)) {
    const found = all.filter(({ isFound }) => isFound)
    const [right, wanted] = [found, all].map((list) => list.filter(({ isCorrection }) => isCorrection).length)
    console.log(`${name}, ${set}: ${right} right of ${found.length} found, ${wanted} to find`)
  }
}

function weightsFor(name: string, withReply: boolean): Record<string, number> {
  const examples = (['fitting', 'tuning'] as const).flatMap((set) =>
    conversationsIn(set).flatMap(({ turns, lessons }, at) =>
      exchangesIn(turns)
        .filter(({ reply }) => !withReply || reply)
        .flatMap((exchange) => [
          { set, exchange },
          { set: `${set}, wordy`, exchange: wordy(exchange, at % 3 === 0) },
        ])
        .map(({ exchange, ...version }) => ({
          ...version,
          fold: at % FOLDS,
          cues: cuesOf(withReply ? exchange : { ...exchange, reply: '' }),
          isCorrection: lessons.some(({ turn }) => turn === exchange.turn),
        })),
    ),
  )
  crossValidate(name, examples)
  return fit(examples)
}

const weights = {
  withReply: weightsFor('With the reply', true),
  withoutReply: weightsFor('Without it', false),
}
writeFileSync(
  new URL('../electron/core/services/learning/weights.json', import.meta.url),
  `${JSON.stringify(weights, null, 2)}\n`,
)
