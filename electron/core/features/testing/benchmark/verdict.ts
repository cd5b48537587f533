import { message, type Message } from '#shared/messages.ts'
import type { Arm, BenchmarkRun, Verdict } from '#shared/model/testing.ts'
import { points } from '#shared/score.ts'

interface Findings {
  arms: [Arm, Arm]
  conclusion: BenchmarkRun['conclusion']
  byComparator: boolean
  /** Enough runs were graded to judge by. */
  isWhole: boolean
  neverLoaded: boolean
  /** Why a simulation could not decide a run. */
  doubt?: Message
}

/** Being no worse is not enough: two sides that both fail, or that both ran without the skill, are equal too. */
export function verdictOf({ arms, conclusion, byComparator, isWhole, neverLoaded, doubt }: Findings): {
  verdict: Verdict
  why?: Message
} {
  const [rate = 0, baseline = 0] = arms.map(({ passRate }) => passRate?.mean)
  const names = { first: arms[0].name, second: arms[1].name }
  if (conclusion === 'worse') return { verdict: 'fail' }
  if (doubt) return { verdict: 'inconclusive', why: doubt }
  if (!isWhole) return { verdict: 'error' }
  if (neverLoaded) return { verdict: 'fail', why: message('benchmark.neverLoaded') }
  if (conclusion === 'better' && !byComparator) return { verdict: 'pass' }
  if (points(rate) <= 50)
    return { verdict: 'fail', why: message('benchmark.mostlyFails', { ...names, percent: points(rate) }) }
  return points(rate) < points(baseline)
    ? { verdict: 'inconclusive', why: message('benchmark.lowerUnclear', names) }
    : { verdict: 'pass' }
}
