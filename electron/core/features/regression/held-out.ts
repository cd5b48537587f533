import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { TriggerCase, TriggerResult } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { chooseModel } from '#core/services/models/choose.ts'
import { openRunner } from '#core/features/testing/behavior/runner.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import { promptKey, readTriggerCases } from '#core/features/testing/trigger/cases.ts'
import { withCompetition } from '#core/features/testing/trigger/competition.ts'
import { routeAll } from '#core/features/testing/trigger/run-trigger.ts'
import { requireAllSeen, suitesOf, testOptionsFor, type RegressOptions } from './suites.ts'

const promptHash = ({ query }: TriggerCase): string => hashOf(promptKey(query))
/** Half of all hashes sort before this. */
const HALF = '8'

/**
 * A prompt's own hash picks its side, so adding or reordering cases never moves one that the optimiser has seen
 * among those that judge it. The lowest hash of each kind is held out whatever it is.
 */
export function splitCases(cases: TriggerCase[]): Record<'visible' | 'heldOut', TriggerCase[]> {
  const lowest = [true, false].map(
    (kind) =>
      cases
        .filter(({ shouldTrigger }) => shouldTrigger === kind)
        .map(promptHash)
        .sort()[0],
  )
  const isHeldOut = (each: TriggerCase): boolean =>
    promptHash(each) < HALF || lowest.includes(promptHash(each))
  return { visible: cases.filter((each) => !isHeldOut(each)), heldOut: cases.filter(isHeldOut) }
}

export function triggerCasesOf(subject: Subject): ReturnType<typeof splitCases> {
  const { cases, problems } = readTriggerCases(subject)
  if (problems[0]) throw Refusal.of(problems[0])
  return splitCases(cases)
}

/** All that the optimiser may learn from the cases. Rejects on a fault, which must not read as "no misses". */
export async function visibleEvidence(
  ctx: Context,
  subject: Subject,
  options: { model?: string },
  budget: Budget,
): Promise<{ triggerMisses: TriggerResult[] }> {
  const cases = triggerCasesOf(subject).visible
  if (cases.length === 0 || subject.document.manualOnly) return { triggerMisses: [] }
  const model = chooseModel(ctx, budget, options.model)
  const results = await withCompetition(ctx, subject, (competition) =>
    routeAll(ctx, { cases, model }, competition, subject.document.body),
  )
  const fault = results.find(({ error }) => error)?.error
  if (fault) throw Refusal.of(fault)
  return { triggerMisses: results.filter(({ verdict }) => verdict === 'fail') }
}

/** Whether the live text fails a behaviour case twice running, since once may be chance. Rejects on a fault. */
export async function failsOwnCase(
  ctx: Context,
  subject: Subject,
  options: RegressOptions,
  budget: Budget,
): Promise<boolean> {
  const suites = await suitesOf(ctx, subject)
  const [own] = suites
  if (!own?.cases.length) return false
  requireAllSeen(ctx, suites, options, [own])
  const { run } = openRunner(ctx, subject, testOptionsFor(ctx, subject, options, false), budget)
  for (const testCase of own.cases) {
    const fails = async (): Promise<boolean> => {
      ctx.job.throwIfCancelled()
      const { verdict, error } = await run(testCase, subject.path, undefined)
      if (verdict === 'error') throw Refusal.of(error ?? message('optimize.noVerdict'))
      return verdict === 'fail'
    }
    if ((await fails()) && (await fails())) return true
  }
  return false
}
