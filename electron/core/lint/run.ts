import type { ParsedInput } from '#shared/commands/index.ts'
import type { LintFinding } from '#shared/model/testing.ts'
import type { Context } from '../context.ts'
import { Folders } from './folders.ts'
import { proseFaults } from './prose.ts'
import { severityOf } from './rules.ts'
import { readPages } from './skill.ts'
import { subjectsAt } from './targets.ts'

export async function lintTargets(ctx: Context, input: ParsedInput<'lint.run'>): Promise<LintFinding[]> {
  const folders = new Folders()
  const subjects = subjectsAt(ctx, input.targets, folders)
  const { shellFaults } = await import('./shell.ts')
  const findings: LintFinding[] = []
  for (const [index, subject] of subjects.entries()) {
    for (const { path, lines, faults } of readPages(subject, folders)) {
      const all = [...faults, ...proseFaults(lines), ...shellFaults(lines)].sort((a, b) => a.line - b.line)
      for (const { rule, line, said, fixable } of all)
        findings.push({ path, rule, severity: severityOf(rule, input.strict), line, said, fixable })
    }
    await ctx.job.step('skills', index + 1, subjects.length)
  }
  return findings
}
