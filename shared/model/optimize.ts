import type { Message } from '../messages.ts'
import type { FileDiff } from './plan.ts'
import type { Cost, LintFinding, TestAgent, TestPlan, Verdict } from './testing.ts'

export const DIMENSIONS = ['completeness', 'accuracy', 'clarity', 'executability'] as const
type Dimension = (typeof DIMENSIONS)[number]
export const POINTS_EACH = 25
export const MAX_ROUNDS = 3

export interface Evaluation {
  scores: Record<Dimension, number>
  total: number
  /** Empty if the evaluator found nothing wrong. */
  feedback: { dimension: Dimension; text: string }[]
}

/** Round 0 is the live text. Each later one is a candidate. */
export interface Round {
  /** What the optimiser says it changed. */
  summary: string | null
  /** Against the live text. */
  diff: FileDiff | null
  evaluation: Evaluation | null
  /** The total that it had to reach. */
  threshold: number
  /** The round whose text it changes. */
  parent?: number
  /** Why it was thrown out unevaluated. */
  discarded?: Message
  /** Lint and the simulated tests, against the live text. */
  tests?: Regression
}

/** The share of a case's runs that passed, on each side. */
export interface CaseComparison {
  case: string
  current: number
  candidate: number
  /** It fell by more than noise explains. A share that is only a little lower is not a regression. */
  worse?: true
  /** The difference in the first runs. Absent for a case that cannot show a gain. */
  gain?: number
}

/** One kind of test on both versions. `real` is L3; `dependent` is another skill's cases. */
export interface Comparison {
  layer: 'trigger' | 'simulated' | 'real' | 'dependent'
  /** Whose cases they are. */
  skill: string
  verdict: Verdict
  cases: CaseComparison[]
  error: Message | null
}

/** The candidate's pass rate less the current version's, with that difference's standard deviation. */
export interface Gain {
  mean: number
  deviation: number
  cases: number
  /** It is large enough for the confidence gate. */
  clear: boolean
}

export interface Regression {
  /** `untested`: lint passed, and there was no case to run. */
  verdict: Verdict | 'untested'
  /** Errors that the current version does not have, and any in the front matter. */
  lint: LintFinding[]
  /** The candidate is the skill's absence, which leaves nothing to lint. */
  removal?: true
  comparisons: Comparison[]
  gain: Gain | null
  notices: Message[]
}

export interface OptimizePlan extends TestPlan {
  /** Past prompts that the skill missed. Passing `digest` as `pastPrompts` lets a run send them. */
  pastPrompts: { count: number; digest: string } | null
}

export const STAGES = ['evaluate', 'optimise', 'lint', 'regress', 'real', 'report'] as const
export type Stage = (typeof STAGES)[number]
type Ending = 'success' | 'test-failed' | 'iteration-limit' | 'error'

export interface OptimizeRun {
  id: number
  skill: string
  at: number
  /** `paused`: cancelled, or its process died. That, and one that ended in an error, can be resumed. */
  state: 'running' | 'paused' | 'ended'
  stage: Stage
  ending: Ending | null
  error: Message | null
  model: string
  evaluator: string
  /** Set if L3 was asked for. */
  agent: TestAgent | null
  rounds: Round[]
  /** The index of the best candidate: by the tests once they have run, and by its score until then or in a tie. */
  best: number | null
  regression: Regression | null
  /** What became of the best candidate. One that has since left Review is `reviewed`. */
  outcome: 'nothing-to-change' | 'not-offered' | 'in-review' | 'reviewed' | 'merged' | null
  proposal: number | null
  cost: Cost
  seconds: number
  notices: Message[]
  /** The Markdown report, once it has ended. */
  file: string | null
}

/** How a run's ending is worded. A score alone does not make a candidate a success. */
export const shownEnding = ({ ending, regression }: Pick<OptimizeRun, 'ending' | 'regression'>) =>
  ending === 'success' && (regression?.verdict === 'untested' || regression?.verdict === 'inconclusive')
    ? regression.verdict
    : (ending ?? 'error')

export interface CandidateEvidence {
  kind: 'candidate'
  run: number
  ending: Ending
  /** The evaluator's totals. They are an opinion; only `regression` is a measurement. */
  scores: { current: number; candidate: number }
  regression: Regression
}

/** A skill whose behaviour cases run again on the real agent every so often. */
export interface Patrol {
  skill: string
  everyDays: number
  agent: TestAgent
  maxCostUsd: number
  dueAt: number
  last: { at: number; verdict: Verdict; said: Message } | null
}
