import type { OptimizeRun, Regression, Round } from '#shared/model/optimize.ts'
import type { TriggerResult } from '#shared/model/testing.ts'
import type { RegressOptions } from '#core/features/regression/suites.ts'

export type Step =
  | 'gather'
  | 'evaluate'
  | 'optimise'
  | 'lint'
  | 'regress'
  | 'real'
  | 'offer'
  | 'gate'
  | 'report'

/** All that a run needs to go on in another process. */
export interface Work extends Omit<OptimizeRun, 'skill' | 'state' | 'stage'> {
  skillUid: string
  /** The first step that has not finished. */
  step: Step
  /** The live SKILL.md when the run began, with line feeds only. */
  base: string
  /** As the settings were then. */
  passScore: number
  maxCostUsd: number
  regress: RegressOptions
  triggerMisses: TriggerResult[]
  /** The hashes of the past prompts that the user agreed to send. */
  pastPrompts?: string[]
  /** The live front matter is invalid, in a way that another description can mend. */
  isLiveInvalid?: boolean
  /** The live text scored well, but fails one of its behaviour cases. */
  failsCase?: boolean
  /** L1 and L2, for L3 to start from again after a fault. */
  simulated: Regression | null
}

/** The live text has a measured fault, so a candidate that mends it need not also read better. */
export const hasMeasuredFault = ({
  triggerMisses,
  pastPrompts = [],
  isLiveInvalid = false,
  failsCase = false,
}: Work): boolean => triggerMisses.length > 0 || pastPrompts.length > 0 || isLiveInvalid || failsCase

export const totalOf = (round: Round | undefined): number => round?.evaluation?.total ?? 0

export const textOfRound = ({ rounds, base }: Work, index: number | null): string =>
  rounds[index ?? 0]?.diff?.after ?? base

export function reachedThreshold({ rounds }: Work, index: number | null): boolean {
  const round = index === null ? undefined : rounds[index]
  return !!round?.evaluation && round.evaluation.total >= round.threshold
}
