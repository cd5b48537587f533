import { z } from 'zod'
import type {
  BehaviorRun,
  BenchmarkRun,
  DraftedCases,
  LintFinding,
  SelfCheck,
  TestCases,
  TestPlan,
  TestReport,
  TestRun,
  TriggerRun,
} from '../model/testing.ts'
import { change, diskPath, fileText, job, query } from './declare.ts'

/** A skill's id, or the path of any skill's folder. */
const target = diskPath
export const modelName = z.string().trim().min(1).max(200)
/** `maxCostUsd` is for the whole command. */
export const spending = { model: modelName.optional(), maxCostUsd: z.number().positive().optional() }
export const turnCount = z.int().min(1).max(500)
const iteration = z.int().min(1)

/** Whatever is left out comes from the settings. */
const testOptions = z.object({
  target,
  ...spending,
  judge: modelName.optional(),

  /** The least precision and recall that pass a trigger eval. */
  threshold: z.number().min(0).max(1).default(0.8),
  /** Route with the offline matcher, even if a model is set. */
  offline: z.boolean().optional(),

  agent: z.string().optional(),
  /** A model with mocked tools stands in for the agent. */
  simulated: z.boolean().optional(),
  /** Grade the agent output that is saved in this folder, and start no agent. */
  savedRuns: diskPath.optional(),
  /** Only the behaviour cases with these ids. */
  cases: z.array(z.string().min(1)).min(1).optional(),
  /** Only every `count`th behaviour case, starting at the `index`th. */
  shard: z
    .strictObject({ index: z.int().min(1), count: z.int().min(1) })
    .refine(({ index, count }) => index <= count, 'the first number is over the second')
    .optional(),
  /** For each run of the agent. A case's own `max_turns` can only lower it. */
  maxTurns: turnCount.optional(),
  maxSeconds: z.number().positive().max(86_400).default(300),
  /** The digest of the third party's cases that a person has seen. */
  seen: z.string().optional(),

  /** How often a benchmark runs each case on each side. */
  repeats: z.int().min(1).max(50).default(3),
  /** The version under test, if not the live one. */
  iteration: iteration.optional(),
  /** The baseline, if not the agent without the skill. */
  against: iteration.optional(),
})
export type TestOptions = z.output<typeof testOptions>

export const withTestDefaults = (given: z.input<typeof testOptions>): TestOptions => testOptions.parse(given)

export const testingCommands = {
  /** A folder that is not a skill stands for every skill in it. */
  'lint.run': query<LintFinding[]>()(() => ({
    targets: z.array(target).min(1),
    strict: z.boolean().optional(),
  })),
  'lint.fix': change(() => ({ targets: z.array(target).min(1) })),
  /** Adds a pre-commit hook to the git repository at `path`. */
  'lint.installHook': change(() => ({ path: diskPath, strict: z.boolean().optional() })),

  'tests.cases': query<TestCases>()(() => ({ target })),
  /** Calls no model and starts no agent. */
  'tests.plan': query<TestPlan>()(() => ({
    ...testOptions.shape,
    layer: z.enum(['trigger', 'behavior', 'benchmark', 'all', 'draft']),
  })),
  'tests.trigger': job<TriggerRun>()(() => testOptions.shape),
  'tests.behavior': job<BehaviorRun>()(() => testOptions.shape),
  'tests.benchmark': job<BenchmarkRun>()(() => testOptions.shape),
  'tests.all': job<TestReport>()(() => testOptions.shape),
  /** Newest first. */
  'tests.history': query<TestRun[]>()(() => ({ target })),
  /** Writes nothing. */
  'tests.draft': job<DraftedCases>()(() => ({ target, ...spending })),
  'tests.saveDrafts': change(() => ({
    target,
    files: z.array(z.strictObject({ path: diskPath, text: fileText })).min(1),
  })),
  'tests.selftest': job<SelfCheck[]>()(),
  /** Adds the bundled `skill-tester` skill to the library. */
  'tests.addTester': change(),
}
