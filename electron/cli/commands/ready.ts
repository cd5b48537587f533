import { describe, describeForTerminal } from '#shared/messages.ts'
import type { Readiness } from '#shared/model/ready.ts'
import { reading, type Cli, DECIMAL, numberParser } from '../define.ts'
import { agrees, isInteractive, warn } from '../terminal.ts'

const LABELS = {
  error: 'FAILED',
  unknown: 'NOT CHECKED',
  warning: 'warning',
  skipped: 'not checked',
  ok: 'ok',
}
const VERDICTS = { ready: 'is ready', 'not-ready': 'is not ready', incomplete: 'could not be fully checked' }

const quota = numberParser(DECIMAL, 'Give a number above 0.', (value) => value > 0)

function readinessText({ skill, version, verdict, checks }: Readiness): string {
  const skipped = checks.filter(({ findings }) =>
    findings.some(({ severity }) => severity === 'skipped' || severity === 'unknown'),
  )
  const but = skipped.length > 0 ? ` Not checked in full: ${skipped.map(({ name }) => name).join(', ')}.` : ''
  return [
    ...checks.flatMap(({ name, severity, findings }) => [
      `${name}: ${LABELS[severity]}`,
      ...findings.map(({ path, line, said }) =>
        `  ${path}:${line}: ${describeForTerminal(said)}`.replaceAll('\n', ' '),
      ),
    ]),
    '',
    `${skill} ${version} ${VERDICTS[verdict]}.${but}`,
  ].join('\n')
}

export function declareReady({ program, session }: Cli): void {
  reading(
    program,
    'ready <id>',
    'check whether a runnable skill is ready to deploy',
    'ready distiller --max-seconds 60 --max-memory 512',
  )
    .option('--max-seconds <seconds>', 'the most time that a call may take, with its retries', quota)
    .option('--max-memory <mb>', 'the most memory that a call may use', quota)
    .option('--confirm', 'really run the samples of a skill that writes')
    .action(async (id, { maxSeconds, maxMemory, confirm }) => {
      const input = { id, maxSeconds, maxMemoryMb: maxMemory }
      let report = await session.look('ready.check', input)
      if (report.pending && (confirm || isInteractive())) {
        warn(['This skill writes. Its samples have these inputs:', ...report.pending.inputs].join('\n  '))
        if (confirm || (await agrees('Run them?')))
          report = await session.call('ready.check', { ...input, confirm: report.pending.digest })
      }
      const checks = report.checks.map((check) => ({
        ...check,
        findings: check.findings.map((found) => ({ ...found, message: describe(found.said) })),
      }))
      session.show({ ...report, checks }, readinessText)
      if (report.verdict !== 'ready') process.exitCode = 1
    })
}
