import { describe } from '#shared/messages.ts'
import type { LintFinding } from '#shared/model/testing.ts'

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

/** A line a finding, in the form that editors and CI logs turn into links, and then the totals. */
export function lintText(findings: LintFinding[]): string {
  if (findings.length === 0) return 'Lint found nothing.'
  const errors = findings.filter(({ severity }) => severity === 'error').length
  const fixable = findings.filter((finding) => finding.fixable).length
  const totals = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}.`
  return [
    ...findings.map(({ path, line, severity, said, rule }) =>
      `${path}:${line}: ${severity}: ${describe(said)} [${rule}]`.replaceAll('\n', ' '),
    ),
    '',
    fixable > 0 ? `${totals} lint --fix can mend ${fixable}.` : totals,
  ].join('\n')
}
