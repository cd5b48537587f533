import type { Message } from '../messages.ts'

/** The id of a client that tests can run. The core knows which those are. */
export type TestAgent = string

export interface LintFinding {
  /** The file, as an absolute path. */
  path: string
  rule: string
  severity: 'error' | 'warning'
  line: number
  said: Message
  /** `lint.fix` can mend it. */
  fixable: boolean
}

export interface TriggerCase {
  query: string
  shouldTrigger: boolean
}

export interface CheckScript {
  /** Relative to the skill. */
  file: string
  /** `file` is one of its words. */
  command: string[]
}

/** What can be judged without a model. */
export interface Checks {
  skillUsed?: boolean
  /** Each of these must have been called. */
  tools?: string[]
  outputMatches?: string
  outputSchema?: unknown
  /** By path in the working folder, a regular expression for its text. */
  files?: Record<string, string>
  script?: CheckScript
  maxCostUsd?: number
  maxSeconds?: number
}

export interface BehaviorCase {
  id: string
  /** The file that it came from, relative to the skill. */
  source: string
  prompt: string
  /** Copied into the working folder; relative to the skill. */
  files: string[]
  expectedOutput: string | null
  /** Graded by a model. */
  assertions: string[]
  checks: Checks
  /** In place of the agent's usual tools, by Claude Code's names. */
  allowedTools?: string[]
  maxTurns?: number
  /** The slug of the card that it was made from. */
  card?: string
}

export interface TestCases {
  trigger: TriggerCase[]
  behavior: BehaviorCase[]
  /** Case files that cannot be read. Running their layer is refused. */
  problems: Message[]
  /** Fields that are ignored. */
  notices: Message[]
}

/** `usd` is `null` if some of it has no known price. */
export interface Cost {
  inputTokens: number
  outputTokens: number
  usd: number | null
}

/** What a run would do, for a person to see first. */
export interface TestPlan {
  /** `null` for the offline matcher, or if no model is needed. */
  model: string | null
  judge: string | null
  agent: TestAgent | null
  /** What the agent is told to run on. `null` if it uses its own model, which `model` never names. */
  agentModel: string | null
  modelCalls: number
  agentRuns: number
  estimatedUsd: number | null
  maxCostUsd: number
  /**
   * Cases that a person must see first. Passing `digest` as `seen` lets them run.
   */
  unseen: {
    digest: string
    cases: BehaviorCase[]
    /** An agent that can read all of the user's files, and has not run them yet. */
    openAgent?: TestAgent
    isThirdParty?: true
    /** What they may do beyond an ordinary case. */
    powers: Message[]
    /** The text of their check scripts, and the files that those can use. `text` is `null` for all but code. */
    code: { path: string; text: string | null }[]
  } | null
  notices: Message[]
}

/**
 * `error` is a fault of the model, the agent or the set-up, and says nothing about the skill. `inconclusive` is a
 * test that ran well and could not tell: it stops nothing, and opens no gate.
 */
export type Verdict = 'pass' | 'fail' | 'error' | 'inconclusive'

export const isBad = (verdict: Verdict): boolean => verdict === 'fail' || verdict === 'error'

interface Run {
  skill: string
  at: number
  /** The library skill's iteration; `null` for a plain folder. */
  iteration: number | null
  verdict: Verdict
  model: string | null
  cost: Cost
  seconds: number
  notices: Message[]
}

export interface TriggerResult extends TriggerCase {
  verdict: Verdict
  /** The skill that was picked, if any: on a miss, the one that stole it. */
  chosen: string | null
  error: Message | null
}

export interface TriggerRun extends Run {
  layer: 'trigger'
  results: TriggerResult[]
  competitors: number
  /** `null` where nothing was there to divide by. An inconclusive prompt counts against them. */
  precision: number | null
  recall: number | null
  falsePositives: number
  falseNegatives: number
  threshold: number
}

export interface Grade {
  /** A key of `Checks`, or `assertion`. */
  kind: keyof Checks | 'assertion'
  /** What was expected: the pattern, the path, or the assertion's words. */
  text: string
  passed: boolean
  evidence: string
}

export interface CaseResult {
  case: string
  prompt: string
  verdict: Verdict
  grades: Grade[]
  error: Message | null
  output: string
  tools: string[]
  skillUsed: boolean
  /** As the agent itself reported it, where it does. */
  model: string | null
  /** The agent's alone, without the judge's. */
  cost: Cost
  seconds: number
}

export interface BehaviorRun extends Run {
  layer: 'behavior'
  mode: 'agent' | 'simulated' | 'saved'
  agent: TestAgent | null
  results: CaseResult[]
}

/** A mean with its 95% interval. */
export interface Estimate {
  mean: number
  low: number
  high: number
}

export interface Arm {
  /** `with_skill`, `without_skill` or `iteration-N`. */
  name: string
  passRate: Estimate | null
  tokens: Estimate | null
  seconds: Estimate | null
  usd: Estimate | null
  results: CaseResult[]
}

export interface BenchmarkRun extends Run {
  layer: 'benchmark'
  agent: TestAgent | null
  repeats: number
  /** The version under test, then its baseline. */
  arms: [Arm, Arm]
  /** In pass rate, the first arm less the second. */
  difference: Estimate | null
  /** The blind comparator's counts; `null` without a judge. */
  preference: { first: number; second: number; ties: number } | null
  conclusion: 'better' | 'worse' | 'no-clear-difference'
  /** What stands out across the cases. */
  analysis: Message[]
  /** The agent does as well without the skill. */
  retire: boolean
  /** The model of the benchmark before, if it was another. */
  previousModel: string | null
  /** The `benchmark.json` that was written. */
  file: string
}

export type TestRun = TriggerRun | BehaviorRun | BenchmarkRun

/** The layers in order, up to the first that failed or could not run. */
export interface TestReport {
  skill: string
  verdict: Verdict
  lint: LintFinding[]
  runs: TestRun[]
  /** Layers that did not run, and why. `isError` marks one that should have. */
  skipped: { layer: TestRun['layer']; said: Message; isError?: true }[]
  /** The Markdown report that was written. */
  file: string
}

/** Cases that are proposed, and not yet in the skill. */
export interface DraftedCases {
  /** `path` is relative to the skill; `text` is the whole file, with the cases that it had. */
  files: { path: string; text: string }[]
  /** `null` if they are outlines, made without a model. */
  model: string | null
  cost: Cost
}

export interface SelfCheck {
  name: string
  /** `absent` is something optional that is not set up. */
  state: 'ok' | 'absent' | 'broken'
  said: Message
}
