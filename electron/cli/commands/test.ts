import { mkdirSync, writeFileSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { InvalidArgumentError, Option, type Command } from '@commander-js/extra-typings'
import type { CommandInput } from '#shared/commands/index.ts'
import { causeOf, toFailure } from '#shared/errors.ts'
import { describe, describeForTerminal, message } from '#shared/messages.ts'
import { isBad, type TestReport, type TestRun } from '#shared/model/testing.ts'
import { costText, lintOutcomes, runOutcomes } from '#shared/test-outcomes.ts'
import { changing, iterationNumber, group, reading, wholeNumber, typedPath, type Cli } from '../define.ts'
import { junitXml } from '../junit.ts'
import type { Session } from '../session.ts'
import {
  agentOption,
  amount,
  announce,
  judgeOption,
  maxCostOption,
  modelOption,
  outlastingAgents,
  yesOption,
} from '../spending.ts'
import { agrees, isInteractive, table, warn } from '../terminal.ts'
import { casesText, estimateText, historyText, layerText, testPlanText } from '../test-text.ts'

type Options = CommandInput<'tests.all'>

function shardOf(text: string): NonNullable<Options['shard']> {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text.trim()) ?? []
  if (!index || !count) throw new InvalidArgumentError('Give it as PART/PARTS, such as 1/4.')
  return { index: Number(index), count: Number(count) }
}

const triggerOptions = () => [
  new Option('--threshold <share>', 'the least precision and recall that pass (default: 0.8)').argParser(
    amount,
  ),
  new Option('--offline', 'route with the offline matcher, even if a model is set'),
]
const agentOptions = () => [
  agentOption(),
  judgeOption(),
  new Option('--simulated', 'give a model mocked tools, instead of running an agent'),
  new Option('--case <ids...>', 'only these cases'),
  new Option('--shard <part/parts>', 'only this part of the cases').argParser(shardOf),
  new Option('--max-turns <n>', "for each run (default: the case's own, or 20)").argParser(wholeNumber),
  new Option('--max-seconds <n>', 'for each run (default: 300)').argParser(amount),
  yesOption(),
]
const savedOption = () => new Option('--runs <dir>', 'grade the output saved there, and start no agent')
const benchmarkOptions = () => [
  new Option('--repeats <n>', 'runs of each case on each side (default: 3)').argParser(wholeNumber),
  new Option('--iteration <n>', 'test this iteration, not the live one').argParser(iterationNumber),
  new Option('--against <n>', 'compare with this iteration, not with no skill').argParser(iterationNumber),
]

interface Flags extends Omit<Options, 'target'> {
  maxCost?: number
  runs?: string
  case?: string[]
  junit?: string
  json?: boolean
  yes?: boolean
  dryRun?: boolean
}

/** Never throws: the result, or the refusal, is what the output must hold. */
function writeJunit(path: string, xml: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, xml)
  } catch (error) {
    warn(`error: ${describe(message('tests.junitNotWritten', { path, cause: causeOf(error) }))}`)
    process.exitCode = 1
  }
}

function conclude(session: Session, result: TestRun | TestReport, junit: string | undefined): void {
  const isAll = 'lint' in result
  const layers = isAll ? [lintOutcomes(result.lint), ...result.runs.map(runOutcomes)] : [runOutcomes(result)]
  const skipped = isAll ? result.skipped : []
  session.show(result, () =>
    [
      ...layers.map(layerText),
      ...skipped.map(
        ({ layer, said, isError }) =>
          `${layer}: ${isError ? 'ERROR' : 'not run'}. ${describeForTerminal(said)}`,
      ),
      ...(isAll ? [`Report: ${result.file}`] : []),
    ].join('\n\n'),
  )
  if (junit) writeJunit(junit, junitXml(result.skill, layers, skipped))
  if (isBad(result.verdict)) process.exitCode = 1
}

function declareLayers(test: Command, session: Session): void {
  const layers = [
    [
      'trigger',
      'is the skill picked for the right prompts, and only those?',
      '--threshold 0.9',
      triggerOptions(),
    ],
    ['behavior', 'does an agent do the job with it?', '--agent codex', [...agentOptions(), savedOption()]],
    [
      'benchmark',
      'is the agent better with it, or with this iteration?',
      '--against 3',
      [...agentOptions(), ...benchmarkOptions()],
    ],
    [
      'all',
      'lint and then each layer, up to the first that fails',
      '--junit results.xml',
      [...triggerOptions(), ...agentOptions(), savedOption(), ...benchmarkOptions()],
    ],
  ] as const
  for (const [layer, description, example, options] of layers) {
    const command = reading(
      test,
      `${layer} <skill>` as 'layer <skill>',
      description,
      `test ${layer} ./skills/deploy ${example}`,
    )
      .option('--dry-run', 'only estimate the cost')
      .option('--junit <file>', 'also write JUnit XML', typedPath)
    for (const option of [modelOption(), maxCostOption(), ...options]) command.addOption(option)
    command.action(async (target, flags: Flags) => {
      const { maxCost, runs, case: cases, junit, json: _json, yes, dryRun, ...rest } = flags
      const input = { ...rest, target, cases, maxCostUsd: maxCost, savedRuns: runs }
      if (dryRun) return session.show(await session.look('tests.plan', { ...input, layer }), testPlanText)
      try {
        const seen = await announce(await session.look('tests.plan', { ...input, layer }), yes)
        conclude(session, await outlastingAgents(session.call(`tests.${layer}`, { ...input, seen })), junit)
      } catch (error) {
        // Otherwise CI would find no file, or that of an earlier run.
        const unrun = { layer, said: toFailure(error).said, isError: true } as const
        if (junit) writeJunit(junit, junitXml(basename(resolve(target)), [], [unrun]))
        throw error
      }
    })
  }
}

export function declareTest({ program, session }: Cli): void {
  const test = group(program, 'test', 'test a skill, by its id or its folder', 'test all ./my-skill')
  declareLayers(test, session)

  reading(test, 'gen <skill>', 'draft cases for you to review', 'test gen deploy --save')
    .addOption(modelOption())
    .addOption(maxCostOption())
    .option('--save', 'write the drafts into the skill, where you can edit them')
    .option('--dry-run', 'only estimate the cost')
    .action(async (target, { model, maxCost, save, dryRun }) => {
      const input = { target, model, maxCostUsd: maxCost }
      const plan = await session.look('tests.plan', { ...input, layer: 'draft' })
      if (dryRun) return session.show(plan, testPlanText)
      if (plan.modelCalls > 0) warn(estimateText(plan))
      const drafts = await outlastingAgents(session.call('tests.draft', input))
      warn(
        drafts.model
          ? `Drafted by ${drafts.model}. ${costText(drafts.cost)}`
          : 'No model is set, so these are outlines to fill in.',
      )
      const files = drafts.files.map(({ path, text }) => `${path}:\n${text}`)
      if (!save && !isInteractive())
        return session.show(drafts, () =>
          [...files, 'Nothing was written. To write drafts, add --save.'].join('\n'),
        )
      if (!save) warn(files.join('\n'))
      if (save || (await agrees('Save them?')))
        await session.change('tests.saveDrafts', { target, files: drafts.files })
    })

  reading(
    test,
    'cases <skill>',
    'list its cases; exit 1 if a case file cannot be read',
    'test cases deploy',
  ).action(async (target) => {
    const cases = await session.look('tests.cases', { target })
    session.show(cases, casesText)
    for (const notice of cases.notices) warn(`warning: ${describeForTerminal(notice)}`)
    for (const problem of cases.problems) warn(`error: ${describeForTerminal(problem)}`)
    if (cases.problems.length > 0) process.exitCode = 1
  })

  reading(test, 'history <skill>', 'list past runs, as a trend', 'test history deploy').action(
    async (target) => session.show(await session.look('tests.history', { target }), historyText),
  )

  reading(
    test,
    'selftest',
    'check the parsers, and which agents and models are set up',
    'test selftest',
  ).action(async () => {
    const checks = await session.call('tests.selftest', {})
    session.show(checks, () => table(checks.map(({ name, state, said }) => [state, name, describe(said)])))
    if (checks.some(({ state }) => state === 'broken')) process.exitCode = 1
  })

  changing(
    test,
    'add-skill',
    'add the skill-tester skill, with which an agent runs these tests',
    'test add-skill',
  ).action(() => session.change('tests.addTester', {}))
}
