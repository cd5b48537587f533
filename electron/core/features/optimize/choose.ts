import { message, type Message } from '#shared/messages.ts'
import type { CaseComparison, Comparison, Regression } from '#shared/model/optimize.ts'
import { meanOf } from '#core/foundation/base/statistics.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { hasMeasuredFault, textOfRound, totalOf, type Work } from './work.ts'

/** A tested candidate. `lead` is how many more cases it passes than the live text does. */
interface Standing {
  round: number
  failed: boolean
  lead: number
  total: number
}

/** Sums of thirds are not exact, and a rounding error must not break a tie. */
const rounded = (sum: number): number => Math.round(sum * 1e6) / 1e6

const casesOf = (comparisons: Comparison[]): (CaseComparison & { key: string })[] =>
  comparisons.flatMap(({ layer, skill, cases }) =>
    cases.map((each) => ({ ...each, key: JSON.stringify([layer, skill, each.case]) })),
  )

/** The candidates that have been scored, and not yet tested. */
export const untestedRounds = ({ rounds }: Work): number[] =>
  rounds.flatMap(({ evaluation, tests }, index) => (index > 0 && evaluation && !tests ? index : []))

export const testedCount = ({ rounds }: Work): number =>
  rounds.filter(({ tests }) => tests && tests.comparisons.length > 0).length

/** The best first: by the tests, and by the rubric only where they tie. */
export function standings({ rounds }: Work): Standing[] {
  // The live text runs again beside each candidate. Its runs are pooled, so that its bad luck favours none of them.
  const runs = Map.groupBy(casesOf(rounds.flatMap(({ tests }) => tests?.comparisons ?? [])), ({ key }) => key)
  const live = (key: string): number => meanOf((runs.get(key) ?? []).map(({ current }) => current))
  const leadOf = ({ comparisons }: Regression): number =>
    rounded(casesOf(comparisons).reduce((sum, { key, candidate }) => sum + candidate - live(key), 0))
  return rounds
    .flatMap(({ tests }, round) =>
      tests
        ? { round, failed: tests.verdict === 'fail', lead: leadOf(tests), total: totalOf(rounds[round]) }
        : [],
    )
    .sort((a, b) => Number(a.failed) - Number(b.failed) || b.lead - a.lead || b.total - a.total)
}

const standingOfBest = (work: Work): Standing | undefined =>
  standings(work).find(({ round }) => round === work.best)

/** The real agent's result, where there is one, counts before the simulated one. */
export function leadOfBest(work: Work): number {
  const real = casesOf(work.regression?.comparisons.filter(({ layer }) => layer === 'real') ?? [])
  const onAgent = rounded(real.reduce((sum, { candidate, current }) => sum + candidate - current, 0))
  return onAgent || (standingOfBest(work)?.lead ?? 0)
}

/** Whether the rubric alone would make this candidate worth having. */
export const scoresWell = (work: Work, total: number): boolean =>
  total > totalOf(work.rounds[0]) || (hasMeasuredFault(work) && total >= work.passScore)

/** Past prompts are no test cases. With no trigger case either, nothing can measure a new description. */
function answersPastPrompts(work: Work): boolean {
  const [had, has] = [work.base, textOfRound(work, work.best)].map((text) =>
    readFrontMatter(text).fields.get('description'),
  )
  const wasMeasured = work.regression?.comparisons.some(({ layer }) => layer === 'trigger')
  return Boolean(work.pastPrompts?.length) && had !== has && !wasMeasured
}

/** Whether the best candidate is to be preferred to the live text. One that tests worse never is. */
export function beatsLive(work: Work): boolean {
  if (work.best === null || work.regression?.verdict === 'fail') return false
  if (work.isLiveInvalid) return true
  const [lead, total] = [leadOfBest(work), totalOf(work.rounds[work.best])]
  if (lead !== 0) return lead > 0
  return total > totalOf(work.rounds[0]) || (answersPastPrompts(work) && total >= work.passScore)
}

/** Says whether the tests or the rubric decided. */
export function howChosen(work: Work): Message {
  if (!work.regression?.comparisons.length && testedCount(work) === 0)
    return message('optimize.chosen.rubric')
  const [best, next] = standings(work)
  const isTie = leadOfBest(work) === 0 || (next?.failed === false && next.lead === best?.lead)
  return message(isTie ? 'optimize.chosen.tie' : 'optimize.chosen.tests', {
    tested: Math.max(1, testedCount(work)),
  })
}
