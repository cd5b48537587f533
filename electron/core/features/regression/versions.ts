import { join } from 'node:path'
import type { TestOptions } from '#shared/commands/testing.ts'
import { message } from '#shared/messages.ts'
import type { CaseResult, TriggerCase, TriggerResult } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Budget } from '#core/services/models/budget.ts'
import type { Model } from '#core/services/models/model.ts'
import { openRunner } from '#core/features/testing/behavior/runner.ts'
import { runPairs } from '#core/features/testing/benchmark/pairs.ts'
import type { Side } from '#core/features/testing/benchmark/sides.ts'
import { wasNeverLoaded } from '#core/features/testing/common/graded-runs.ts'
import { newRunFolder } from '#core/features/testing/common/runs.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import { withCompetition, type Competition } from '#core/features/testing/trigger/competition.ts'
import { routeAll } from '#core/features/testing/trigger/run-trigger.ts'
import { compareCases, REPEATS, type Compared, type Sample } from './compare.ts'
import type { Suite } from './suites.ts'

/** The live skill, which has the cases, and two versions of it. No `candidate` stands for its removal. */
export interface Versions {
  live: Subject
  current: Subject
  candidate: Subject | null
}

/** An agent is never offered a manual-only skill, so no model needs asking. */
const neverChosen = (each: TriggerCase): TriggerResult => ({
  ...each,
  verdict: each.shouldTrigger ? 'fail' : 'pass',
  chosen: null,
  error: null,
})

/** Each version takes the live skill's place among the same competitors. */
export function compareTriggers(
  ctx: Context,
  { live, current, candidate }: Versions & { candidate: Subject },
  all: TriggerCase[],
  model: Model | undefined,
): Promise<Compared> {
  const route = async (
    { document }: Subject,
    competition: Competition,
    cases: TriggerCase[],
  ): Promise<TriggerResult[]> =>
    document.manualOnly ? cases.map(neverChosen) : routeAll(ctx, { cases, model }, competition, document.body)

  const compare = (withCandidate: Competition, withCurrent: Competition): Promise<Compared> =>
    compareCases({
      ids: all.map(({ query }) => query),
      canGain: () => true,
      sample: async (ids) => {
        const cases = all.filter(({ query }) => ids.includes(query))
        const pairs: Sample['pairs'] = []
        for (let repeat = 0; repeat < REPEATS; repeat++) {
          const after = await route(candidate, withCandidate, cases)
          const before = await route(current, withCurrent, cases)
          for (const [at, { query }] of cases.entries())
            pairs.push({ id: query, results: [after[at], before[at]] })
          if (after.every(({ error }) => error)) break
        }
        return { pairs, stopped: null }
      },
    })
  return withCompetition(
    ctx,
    live,
    (first) => withCompetition(ctx, live, (second) => compare(first, second), current.document),
    candidate.document,
  )
}

/** The skill's own cases run on each version. A dependent's run on the dependent, with each version beside it. */
export async function compareBehavior(
  ctx: Context,
  { live, current, candidate }: Versions,
  { owner, cases }: Suite,
  options: TestOptions,
  budget: Budget,
): Promise<Compared> {
  const isOwn = owner === live
  const sideOf = (name: string, version: Subject | null): Side =>
    isOwn
      ? { name, content: version && { folder: version.path } }
      : { name, content: 'live', beside: version ? { folder: version.path, name: live.linkName } : undefined }
  const sides: [Side, Side] = [sideOf('candidate', candidate), sideOf('current', current)]
  const runner = openRunner(ctx, owner, options, budget)
  const saved = runner.mode === 'agent' ? newRunFolder(ctx, owner) : ''

  const onCandidate: CaseResult[] = []
  const compared = await compareCases({
    ids: cases.map(({ id }) => id),
    // The optimiser reads the cards, so it has as good as seen a case that was made from one.
    canGain: (id) => isOwn && !cases.some((each) => each.id === id && each.card),
    sample: async (ids, look) => {
      const { pairs, stopped } = await runPairs(ctx, budget, {
        subject: owner,
        options: { ...options, repeats: REPEATS },
        sides,
        cases: cases.filter(({ id }) => ids.includes(id)),
        runner,
        folder: look === 1 ? saved : join(saved, `look-${look}`),
      })
      onCandidate.push(...pairs.flatMap(({ results }) => results[0] ?? []))
      return { pairs: pairs.map(({ testCase, results }) => ({ id: testCase.id, results })), stopped }
    },
  })
  const closing = saved ? message('regress.savedIn', { path: saved }) : message('behavior.simulated')
  if (isOwn && compared.verdict === 'pass' && wasNeverLoaded(onCandidate, cases))
    return {
      ...compared,
      verdict: 'inconclusive',
      notices: [...compared.notices, message('regress.neverLoaded'), closing],
    }
  return { ...compared, notices: [...compared.notices, closing] }
}
