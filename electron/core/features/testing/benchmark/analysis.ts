import { message, type Message, type MessageCode } from '#shared/messages.ts'
import type { Arm, CaseResult } from '#shared/model/testing.ts'
import { estimateAmount, estimateRate, type Tally } from '#core/foundation/base/statistics.ts'
import { gradedOf } from '../common/graded-runs.ts'
import { leaningOf } from './conclusion.ts'

export const tokensOf = ({ cost }: CaseResult): number => cost.inputTokens + cost.outputTokens

export function tallyOf(results: CaseResult[], id: string): Tally {
  const own = gradedOf(results).filter((result) => result.case === id)
  return { passed: own.filter(({ verdict }) => verdict === 'pass').length, runs: own.length }
}

export function armOf(name: string, results: CaseResult[], ids: string[]): Arm {
  const graded = gradedOf(results)
  const prices = graded.flatMap(({ cost }) => cost.usd ?? [])
  return {
    name,
    passRate: estimateRate(ids.map((id) => tallyOf(results, id))),
    tokens: estimateAmount(graded.map(tokensOf)),
    seconds: estimateAmount(graded.map(({ seconds }) => seconds)),
    usd: prices.length === graded.length ? estimateAmount(prices) : null,
    results,
  }
}

const PATTERNS: [MessageCode, (sides: [Tally, Tally]) => boolean][] = [
  ['benchmark.helps', (sides) => leaningOf(sides) > 0],
  ['benchmark.hurts', (sides) => leaningOf(sides) < 0],
  ['benchmark.alwaysPasses', (sides) => sides.every(({ passed, runs }) => passed === runs)],
  ['benchmark.alwaysFails', (sides) => sides.every(({ passed }) => passed === 0)],
  ['benchmark.flaky', (sides) => sides.some(({ passed, runs }) => passed > 0 && passed < runs)],
]

const AMOUNTS = [
  ['tokens', 'benchmark.tokens', 0],
  ['seconds', 'benchmark.seconds', 1],
  ['usd', 'benchmark.usd', 4],
] as const

/** Hints for a person. They are not statistical tests, and do not change the conclusion. */
export function analyse([first, second]: [Arm, Arm], ids: string[]): Message[] {
  const names = { first: first.name, second: second.name }
  const patterns = PATTERNS.flatMap(([code, holds]) => {
    const found = ids.filter((id) => {
      const sides: [Tally, Tally] = [tallyOf(first.results, id), tallyOf(second.results, id)]
      return sides.every(({ runs }) => runs > 0) && holds(sides)
    })
    return found.length > 0 ? message(code, { ...names, cases: found.join(', '), count: found.length }) : []
  })
  const amounts = AMOUNTS.flatMap(([key, code, digits]) => {
    const [a, b] = [first[key], second[key]]
    if (!a || !b || (a.low <= b.high && b.low <= a.high)) return []
    const [own, other] = [a.mean.toFixed(digits), b.mean.toFixed(digits)]
    return own === other ? [] : message(code, { ...names, own, other })
  })
  const graded = gradedOf(first.results)
  const unused = graded.filter(({ skillUsed }) => !skillUsed).length
  const loading =
    unused > 0 ? [message('benchmark.notLoaded', { ...names, count: unused, total: graded.length })] : []
  return [...patterns, ...loading, ...amounts]
}
