import { describe } from './messages.ts'
import type {
  BenchmarkRun,
  CaseResult,
  Cost,
  Estimate,
  LintFinding,
  TestRun,
  TriggerRun,
  Verdict,
} from './model/testing.ts'

/** One line of a result in English, as the terminal, the report and JUnit all give it. */
export interface Outcome {
  name: string
  verdict: Verdict
  details: string[]
  seconds: number
}

export interface LayerOutcomes {
  layer: 'lint' | TestRun['layer']
  verdict: Verdict
  facts: string[]
  outcomes: Outcome[]
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`
const percent = (share: number | null): string =>
  share === null ? 'not known' : `${Math.round(share * 100)}%`

export const costText = ({ inputTokens, outputTokens, usd }: Cost): string =>
  `Cost: ${usd === null ? 'price not known' : dollars(usd)}, for ${inputTokens} tokens in and ${outputTokens} out.`

const estimateText = (estimate: Estimate | null, format: (value: number) => string): string =>
  estimate ? `${format(estimate.mean)} (${format(estimate.low)} to ${format(estimate.high)})` : 'not known'

export function lintOutcomes(findings: LintFinding[]): LayerOutcomes {
  const lineOf = ({ path, line, rule, said }: LintFinding): string =>
    `${path}:${line}: ${describe(said)} [${rule}]`
  const errors = findings.filter(({ severity }) => severity === 'error').map(lineOf)
  const verdict = errors.length > 0 ? 'fail' : 'pass'
  const facts = findings
    .filter(({ severity }) => severity === 'warning')
    .map((each) => `Warning: ${lineOf(each)}`)
  return {
    layer: 'lint',
    verdict,
    facts,
    outcomes: [{ name: 'No lint errors', verdict, details: errors, seconds: 0 }],
  }
}

/** Its precision and recall are then only lower bounds. */
export const hasUndecided = ({ results }: TriggerRun): boolean =>
  results.some(({ verdict }) => verdict === 'inconclusive')

/** The threshold decides, so a single miss is a detail and no failure of its own. */
function triggerOutcome({ results, verdict, threshold, seconds }: TriggerRun): Outcome {
  const details = results
    .filter((result) => result.verdict !== 'pass')
    .map(({ query, shouldTrigger, chosen, error, verdict: own }) => {
      if (error) return `Error: ${query}: ${describe(error)}`
      if (own === 'inconclusive') return `Not judged (should ${shouldTrigger ? '' : 'not '}trigger): ${query}`
      return shouldTrigger
        ? `Missed, ${chosen ? `taken by ${chosen}` : 'nothing chosen'}: ${query}`
        : `Wrongly triggered: ${query}`
    })
  return { name: `Precision and recall reach ${percent(threshold)}`, verdict, details, seconds }
}

function caseOutcome({ case: name, verdict, grades, error, seconds }: CaseResult): Outcome {
  const failed = grades
    .filter(({ passed }) => !passed)
    .map(({ kind, text, evidence }) => `${kind} ${text}: ${evidence}`)
  return { name: `Case ${name}`, verdict, details: [...(error ? [describe(error)] : []), ...failed], seconds }
}

function benchmarkFacts({
  arms,
  difference,
  preference,
  conclusion,
  analysis,
  file,
  verdict,
}: BenchmarkRun): string[] {
  const [first, second] = arms
  const finding = {
    better: 'is better than',
    worse: 'is worse than',
    'no-clear-difference': 'shows no clear difference from',
  }[conclusion]
  return [
    `${verdict === 'error' ? 'No conclusion: too many runs ended in an error, or did not start' : `${first.name} ${finding} ${second.name}`}. Means, with 95% intervals:`,
    ...arms.map(({ name, passRate, tokens, seconds, usd }) =>
      [
        `${name}: pass rate ${estimateText(passRate, percent)}`,
        `tokens ${estimateText(tokens, (value) => value.toFixed(0))}`,
        `seconds ${estimateText(seconds, (value) => value.toFixed(1))}`,
        `cost ${estimateText(usd, dollars)}`,
      ].join(', '),
    ),
    `Difference in pass rate: ${estimateText(difference, percent)}`,
    ...(preference
      ? [
          `The blind judge preferred ${first.name} ${preference.first} times and ${second.name} ${preference.second} times; ${preference.ties} ties.`,
        ]
      : []),
    ...analysis.map((said) => describe(said)),
    `Written to ${file}`,
  ]
}

export function runOutcomes(run: TestRun): LayerOutcomes {
  const { layer, verdict, seconds, model, cost } = run
  // An agent does not always name its model, and a judge of saved output is not the run's model.
  const hasSpent = cost.usd !== 0 || cost.inputTokens + cost.outputTokens > 0
  const closing = [
    ...run.notices.map((said) => describe(said)),
    ...(model ? [`Model: ${model}. ${costText(cost)}`] : hasSpent ? [costText(cost)] : []),
  ]
  if (layer === 'behavior') return { layer, verdict, facts: closing, outcomes: run.results.map(caseOutcome) }
  if (layer === 'trigger') {
    const routed = run.results.filter(({ error }) => !error).length
    const prompts = routed < run.results.length ? `${routed} of ${run.results.length}` : routed
    const rate = (share: number | null): string =>
      `${share !== null && share < 1 && hasUndecided(run) ? 'at least ' : ''}${percent(share)}`
    const rates = `Precision ${rate(run.precision)}, recall ${rate(run.recall)}, on ${prompts} prompts against ${run.competitors} other skills.`
    const mistakes = `False positives: ${run.falsePositives}. False negatives: ${run.falseNegatives}.`
    return { layer, verdict, facts: [rates, mistakes, ...closing], outcomes: [triggerOutcome(run)] }
  }
  const errors = new Set(
    run.arms.flatMap(({ results }) => results.flatMap(({ error }) => (error ? describe(error) : []))),
  )
  const outcome = {
    name: `Works, and is no worse than ${run.arms[1].name}`,
    verdict,
    details: [...errors],
    seconds,
  }
  return { layer, verdict, facts: [...benchmarkFacts(run), ...closing], outcomes: [outcome] }
}
