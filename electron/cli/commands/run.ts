import { InvalidArgumentError, Option } from '@commander-js/extra-typings'
import { causeOf } from '#shared/errors.ts'
import { describe, describeForTerminal, message } from '#shared/messages.ts'
import type { Runnable, RunResult, Values } from '#shared/model/runnable.ts'
import { isValues } from '#core/index.ts'
import { changing, reading, readTextFile, type Cli } from '../define.ts'
import { agrees, isInteractive, table, warn } from '../terminal.ts'

function jsonObject(given: string): Values {
  const text =
    given === '-' ? readTextFile('-') : given.startsWith('@') ? readTextFile(given.slice(1)) : given
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw new InvalidArgumentError(`That is not JSON: ${causeOf(error)}.`)
  }
  if (!isValues(value)) throw new InvalidArgumentError('Give a JSON object, such as {"host": "web-1"}.')
  return value
}

export function resultText({ status, message: text, said, requestId, output }: RunResult): string {
  if (said?.code === 'run.done') return JSON.stringify(output, null, 2)
  if (status === 'success' || status === 'failed') return text
  if (!said) return `${status}: ${text}`
  return `${status}: ${describeForTerminal({ ...said, params: { ...said.params, requestId } })}`
}

export function warnAbout({ degraded, filesIn }: RunResult): void {
  if (degraded) warn(describeForTerminal(message('run.degraded')))
  if (filesIn) warn(describeForTerminal(message('run.filesIn', { path: filesIn })))
}

function runnablesText(runnables: Runnable[]): string {
  if (runnables.length === 0)
    return 'No runnable skills. Make one with: skills-manager new NAME --template distiller'
  const rows = runnables.map(({ id, manifest, problems, trust, onPrompt, served }) => [
    id,
    (manifest?.version ?? '-') +
      (served && served.manifest.version !== manifest?.version
        ? ` (serving ${served.manifest.version})`
        : ''),
    trust,
    manifest ? (manifest.executor.writes ? 'yes' : 'no') : '-',
    onPrompt ? 'on' : 'off',
    manifest
      ? manifest.inputs.map(({ name, type, required }) => `${name}${required ? '' : '?'}: ${type}`).join(', ')
      : problems.map((problem) => describe(problem)).join(' '),
  ])
  return table([['SKILL', 'VERSION', 'TRUST', 'WRITES', 'ON PROMPT', 'INPUTS'], ...rows])
}

export function declareRun({ program, session }: Cli): void {
  reading(
    program,
    'runnables [id]',
    'list the runnable skills, with their trust and inputs',
    'runnables',
  ).action(async (id) => session.show(await session.look('runnables.list', { id }), runnablesText))

  changing(
    program,
    'trust <id>',
    "let a runnable skill's code run, exactly as it is now",
    'trust order-lookup',
  )
    .option('--revoke', 'trust no version of it any more')
    .addOption(
      new Option('--on-prompt <switch>', 'instead, say whether the prompt hook may run it')
        .choices(['on', 'off'] as const)
        .conflicts('revoke'),
    )
    .action((id, { revoke, onPrompt }) =>
      onPrompt
        ? session.change('runnables.onPrompt', { id, allowed: onPrompt === 'on' })
        : session.change('runnables.trust', { id, trusted: !revoke, cwd: process.cwd() }),
    )

  reading(
    program,
    'run <id>',
    'run a trusted skill, with no model',
    `run order-lookup --input '{"order": 1042}'`,
  )
    .option('--input <json>', 'a JSON object, @FILE, or - for the standard input', jsonObject)
    .option('--confirm', 'agree that it writes')
    .option('--request <id>', 'with --confirm, run that pending request, and at most once')
    .action(async (id, { input = {}, confirm, request, json }) => {
      const cwd = process.cwd()
      let result = await session.call('runnables.run', { id, input, cwd, confirm, requestId: request })
      const { requestId, said } = result
      const asks = said?.code === 'run.pending' && isInteractive() && !json
      if (asks && (await agrees(`${id} writes. Run it with this input?`)))
        result = await session.call('runnables.run', { id, input, cwd, confirm: true, requestId })
      session.show(result, resultText)
      warnAbout(result)
      if (result.status !== 'success') process.exitCode = 1
    })
}
