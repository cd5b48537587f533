import { Refusal } from '#shared/errors.ts'
import type { TriggerCase, TriggerResult } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import type { Budget } from '#core/services/models/budget.ts'
import { chooseModel } from '#core/services/models/choose.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import { promptKey, readTriggerCases } from '#core/features/testing/trigger/cases.ts'
import { withCompetition } from '#core/features/testing/trigger/competition.ts'
import { routeAll } from '#core/features/testing/trigger/run-trigger.ts'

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
