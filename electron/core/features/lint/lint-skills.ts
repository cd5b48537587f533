import { isAbsolute, join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { message, type Message } from '#shared/messages.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import type { LintFinding } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { targetAt } from '#core/foundation/disk/locate.ts'
import { readManifest, skillFileText } from '#core/kernel/manifests/read.ts'
import { commandsOf, mayBeRunnable } from '#core/kernel/manifests/stored.ts'
import { Folders } from './folders.ts'
import { proseFaults } from './prose.ts'
import { severityOf } from './rules.ts'
import { readPages } from './skill.ts'
import { subjectsAt, type LintSubject } from './targets.ts'

const SCRIPT = /^[^\s-]\S*\.(?:[cm]?[jt]s|py|sh|bash|rb|pl|php|ps1)$/i

/** Only a command's first script is looked for: a later word may name a file that the script makes. */
function missingScripts(
  folder: string,
  file: string,
  manifest: Manifest,
): { line: number; problem: Message }[] {
  const lines = (skillFileText(folder, file) ?? '').split('\n')
  return commandsOf(manifest).flatMap(([program = '', ...args]) => {
    // A bare program is looked for on the PATH.
    const path = [...(/[/\\]/.test(program) ? [program] : []), ...args].find((word) => SCRIPT.test(word))
    if (!path || isAbsolute(path) || targetAt(join(folder, path))) return []
    const line = lines.findIndex((text) => text.includes(path)) + 1 || 1
    return { line, problem: message('lint.missingScript', { path }) }
  })
}

function withManifest(findings: LintFinding[], { path }: LintSubject, folders: Folders): LintFinding[] {
  const read = mayBeRunnable(folders.list(path)) && readManifest(path)
  if (!read) return findings
  const problems = read.manifest
    ? missingScripts(path, read.file, read.manifest)
    : read.problems.map(({ params }) => params)
  const mistakes = problems.map((params): LintFinding => ({
    path: join(path, read.file),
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
      .map(({ rule, ...rest }) => ({ path, rule, severity: severityOf(rule, strict), ...rest })),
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
