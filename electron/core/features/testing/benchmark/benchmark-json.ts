import { describe } from '#shared/messages.ts'
import type { Arm, BenchmarkRun, CaseResult } from '#shared/model/testing.ts'
import { deviationOf, meanOf } from '#core/foundation/base/statistics.ts'
import { gradedOf } from '../common/graded-runs.ts'
import type { Subject } from '../common/subject.ts'
import { isGraded } from '../common/graded-runs.ts'
import { tokensOf } from './analysis.ts'

const rounded = (value: number): number => Number(value.toFixed(4))

/** In skill-creator's format, a run's pass rate is the share of its expectations that it met. */
function resultOf(result: CaseResult) {
  const total = result.grades.length
  const passed = result.grades.filter((grade) => grade.passed).length
  return {
    pass_rate: total > 0 ? rounded(passed / total) : Number(result.verdict === 'pass'),
    passed,
    failed: total - passed,
    total,
    time_seconds: rounded(result.seconds),
    tokens: tokensOf(result),
    tool_calls: result.tools.length,
    errors: 0,
  }
}

function summaryOf({ results }: Arm) {
  const spreadOf = (key: 'pass_rate' | 'time_seconds' | 'tokens') => {
    const values = gradedOf(results).map((result) => resultOf(result)[key])
    if (values.length === 0) return null
    const [mean, stddev] = [rounded(meanOf(values)), rounded(deviationOf(values))]
    return { mean, stddev, min: Math.min(...values), max: Math.max(...values) }
  }
  return {
    pass_rate: spreadOf('pass_rate'),
    time_seconds: spreadOf('time_seconds'),
    tokens: spreadOf('tokens'),
  }
}

/** In the schema of skill-creator's `references/schemas.md`. Its viewer knows only these two names for the sides. */
export function benchmarkJson(
  run: BenchmarkRun,
  subject: Subject,
  ids: string[],
  judge: string | null,
): string {
  const numbers = ids.every((id) => /^(0|[1-9]\d{0,8})$/.test(id))
    ? ids.map(Number)
    : ids.map((_, index) => index + 1)
  const [first, second] = run.arms
  const runsOf = ({ results }: Arm, configuration: string) =>
    ids.flatMap((id, index) =>
      results
        .filter((result) => result.case === id)
        .flatMap((result, repeat) =>
          // The schema would show an error as a failure.
          !isGraded(result)
            ? []
            : {
                eval_id: numbers[index],
                eval_name: id,
                configuration,
                run_number: repeat + 1,
                result: resultOf(result),
                expectations: result.grades.map(({ kind, text, passed, evidence }) => ({
                  text: kind === 'assertion' ? text : `${kind}: ${text}`,
                  passed,
                  evidence,
                })),
                notes: [],
              },
        ),
    )
  const [own, other] = [summaryOf(first), summaryOf(second)]
  const delta = (key: keyof typeof own, digits: number): string | null => {
    const [a, b] = [own[key], other[key]]
    return a && b && `${a.mean < b.mean ? '' : '+'}${(a.mean - b.mean).toFixed(digits)}`
  }
  const document = {
    metadata: {
      skill_name: subject.linkName,
      skill_path: subject.path,
      executor_model: run.model,
      analyzer_model: judge,
      timestamp: new Date(run.at).toISOString().replace(/\.\d+Z$/, 'Z'),
      evals_run: numbers,
      runs_per_configuration: run.repeats,
    },
    runs: [...runsOf(first, 'with_skill'), ...runsOf(second, 'without_skill')],
    run_summary: {
      with_skill: own,
      without_skill: other,
      delta: {
        pass_rate: delta('pass_rate', 2),
        time_seconds: delta('time_seconds', 1),
        tokens: delta('tokens', 0),
      },
    },
    notes: [
      ...(first.name === 'with_skill'
        ? []
        : [`with_skill is ${first.name}, and without_skill is ${second.name}.`]),
      `Conclusion: ${run.verdict === 'error' ? 'none' : run.conclusion.replaceAll('-', ' ')}.`,
      ...[...run.analysis, ...run.notices].map((said) => describe(said)),
    ],
  }
  return `${JSON.stringify(document, null, 2)}\n`
}
