import { describe, describeForTerminal } from '#shared/messages.ts'
import type { CaseComparison, Comparison, Regression } from '#shared/model/optimize.ts'
import { comparisonTitle, gainSaid, notableCases, passShare, wasLinted } from '#shared/regression-words.ts'
import { points } from '#shared/score.ts'

const percent = (share: number): string => `${points(share)}%`

const caseLine = ({ case: name, current, candidate, worse }: CaseComparison): string =>
  `        ${percent(current)} -> ${percent(candidate)}  ${name.replaceAll(/\s+/g, ' ')}${worse ? ' (worse)' : ''}`

function comparisonLines(comparison: Comparison): string[] {
  const { verdict, cases, error } = comparison
  const shares =
    cases.length > 0
      ? `: ${percent(passShare(cases, 'current'))} -> ${percent(passShare(cases, 'candidate'))}`
      : ''
  return [
    `  ${verdict.padEnd(5)} ${describe(comparisonTitle(comparison))}${shares}`,
    ...(error ? [`        ${describeForTerminal(error)}`] : []),
    ...notableCases(cases).map(caseLine),
  ]
}

export function regressionText(regression: Regression): string {
  const { verdict, lint, comparisons, gain, notices } = regression
  const linted = lint.length > 0 ? '  fail  L1 lint' : '  pass  L1 lint: no new errors'
  return [
    `Tests: ${verdict.toUpperCase()}`,
    ...(wasLinted(regression) ? [linted] : []),
    ...lint.map(({ rule, line, said }) => `        line ${line}: ${describe(said)} [${rule}]`),
    ...comparisons.flatMap(comparisonLines),
    ...(gain ? [`  ${describe(gainSaid(gain))}`] : []),
    ...notices.map((notice) => `  ${describeForTerminal(notice)}`),
  ].join('\n')
}
