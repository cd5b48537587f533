// The cards and errors in the fixtures are model-written and model-labelled. Tune on `tuning` alone.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import type { Card } from '#shared/model/skill.ts'
import { FailedCommand, knownErrorsOf } from './known-errors.ts'

type Run = { command: string; output: string }
type Pair = { title: string; problem: string; again: Run | null; nearMiss: Run }

/** Tries every error of a set against every card of it. */
function measure(set: string) {
  const file = new URL(`../../../../test-support/fixtures/card-errors/${set}.jsonl`, import.meta.url)
  const pairs = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Pair)
  const cardsFor = ({ command, output }: Run): string[] => {
    const failed = new FailedCommand(command, `Exit code 1\n${output}`)
    return pairs
      .filter(
        ({ title, problem }) =>
          failed.match(knownErrorsOf({ title, problem, scenario: '', extra: '' } as Card)) > 0,
      )
      .map(({ title }) => title)
  }
  return {
    recurring: pairs.filter(({ again }) => again).length,
    missed: pairs
      .filter(({ title, again }) => again && !cardsFor(again).includes(title))
      .map(({ title }) => title),
    wrong: pairs.flatMap(({ title, again, nearMiss }) => [
      ...cardsFor(nearMiss),
      ...(again ? cardsFor(again).filter((each) => each !== title) : []),
    ]),
  }
}

test.each(['tuning', 'held-out'])('a card comes with its own error, and seldom with another: %s', (set) => {
  const { recurring, missed, wrong } = measure(set)
  expect(missed.length / recurring, missed.join()).toBeLessThanOrEqual(0.25)
  expect(wrong.length, wrong.join()).toBeLessThanOrEqual(2)
})
