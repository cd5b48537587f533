import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import type { Message } from '#shared/messages.ts'
import type { LintFinding } from '#shared/model/testing.ts'
import type { Context } from '../context.ts'
import { readManifest } from '../runnable/manifest/read.ts'
import { MANIFEST_FILE } from '../runnable/manifest/stored.ts'
import { Folders } from './folders.ts'
import { proseFaults } from './prose.ts'
import { severityOf } from './rules.ts'
import { readPages } from './skill.ts'
import { subjectsAt, type LintSubject } from './targets.ts'

function withManifest(findings: LintFinding[], { path }: LintSubject, folders: Folders): LintFinding[] {
  const read = folders.list(path).some(({ name }) => name === MANIFEST_FILE) && readManifest(path)
  if (!read) return findings
  const mistakes = read.problems.map(({ params }): LintFinding => ({
    path: join(path, MANIFEST_FILE),
    rule: 'manifest',
    severity: severityOf('manifest'),
    line: Number(params.line),
    said: params.problem as Message,
    fixable: false,
  }))
  // A runnable skill's version is its manifest's.
  return [...findings.filter(({ rule }) => rule !== 'version-missing'), ...mistakes]
}

/** `entryBytes` is linted as if it were the skill's SKILL.md. */
export async function lintSkill(
  subject: LintSubject,
  folders: Folders,
  { strict, entryBytes }: { strict?: boolean; entryBytes?: Uint8Array } = {},
): Promise<LintFinding[]> {
  const { shellFaults } = await import('./shell.ts')
  const findings = [...readPages(subject, folders, entryBytes)].flatMap(({ path, lines, faults }) =>
    [...faults, ...proseFaults(lines), ...shellFaults(lines)]
      .sort((a, b) => a.line - b.line)
      .map(({ rule, line, said, fixable }) => ({
        path,
        rule,
        severity: severityOf(rule, strict),
        line,
        said,
        fixable,
      })),
  )
  return withManifest(findings, subject, folders)
}

export async function lintTargets(ctx: Context, input: ParsedInput<'lint.run'>): Promise<LintFinding[]> {
  const folders = new Folders()
  const subjects = subjectsAt(ctx, input.targets, folders)
  const findings: LintFinding[][] = []
  for (const [index, subject] of subjects.entries()) {
    findings.push(await lintSkill(subject, folders, input))
    await ctx.job.step('skills', index + 1, subjects.length)
  }
  return findings.flat()
}
