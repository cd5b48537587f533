import { Option } from '@commander-js/extra-typings'
import type { CommandInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { describe, describeForTerminal } from '#shared/messages.ts'
import type { CheckPlan, CheckResult } from '#shared/model/releases.ts'
import type { TestAgent } from '#shared/model/testing.ts'
import { costText } from '#shared/test-outcomes.ts'
import { changing, reading, readTextFile, wholeNumber, type Cli } from '../define.ts'
import { regressionText } from '../regression-text.ts'
import type { Session } from '../session.ts'
import {
  agentOption,
  announce,
  judgeOption,
  maxCostOption,
  modelOption,
  outlastingAgents,
  yesOption,
} from '../spending.ts'
import { agrees, isInteractive, localTime, table, warn } from '../terminal.ts'
import { testPlanText } from '../test-text.ts'
import { choiceOf, hunkOption, type ChoiceFlags } from './review.ts'

type Check = CommandInput<'checks.run'>

interface TestFlags {
  real?: true
  agent?: TestAgent
  model?: string
  judge?: string
  maxCost?: number
}

const realOption = () => new Option('--real', 'also run the cases on the real agent (L3)')

function checkOf(id: string, before: Check['before'], flags: TestFlags): Check {
  const { real, agent, model, judge, maxCost } = flags
  return { id, before, real, agent, model, judge, maxCostUsd: maxCost }
}

const scopeText = ({ compares, impact }: CheckPlan): string =>
  [describe(compares), ...impact.map(describeForTerminal)].join('\n')
const checkPlanText = (plan: CheckPlan): string => `${scopeText(plan)}\n${testPlanText(plan)}`
const checkText = ({ regression, cost }: CheckResult): string =>
  `${regressionText(regression)}\n${costText(cost)}`

async function runCheck(session: Session, check: Check, yes: boolean | undefined): Promise<CheckResult> {
  const plan = await session.look('checks.plan', check, { deep: true })
  warn(scopeText(plan))
  const seen = await announce(plan, yes)
  return outlastingAgents(session.call('checks.run', { ...check, seen }))
}

function changeOf(flags: ChoiceFlags & { proposal?: number; removal?: true }): Check['before'] {
  if (flags.removal) return { kind: 'removal' }
  if (flags.proposal) return { kind: 'proposal', proposal: flags.proposal, ...choiceOf(flags) }
  if (flags.hunk) throw new Refusal('error.badInput', { field: '--hunk', cause: 'it needs --proposal' })
  return flags.file ? { kind: 'revision', text: readTextFile(flags.file) } : { kind: 'release' }
}

function declareCheck({ program, session }: Cli): void {
  const changes = ['proposal', 'hunk', 'file']
  reading(
    program,
    'check <id>',
    "before a change, run the skill's and its dependents' tests on both versions",
    'check deploy --file draft.md',
  )
    .addOption(
      new Option('--release', 'the live skill against its last release (the default)').conflicts(changes),
    )
    .option('--proposal <n>', 'a proposal, by its number in review', wholeNumber)
    .addOption(hunkOption())
    .option('--file <file>', 'a new SKILL.md, or with --proposal your edit of it')
    .addOption(new Option('--removal', 'its dependents without it').conflicts(['release', ...changes]))
    .addOption(realOption())
    .addOption(agentOption().implies({ real: true }))
    .addOption(modelOption())
    .addOption(judgeOption())
    .addOption(maxCostOption())
    .option('--dry-run', 'only show what it touches and would cost')
    .addOption(yesOption())
    .action(async (id, flags) => {
      const check = checkOf(id, changeOf(flags), flags)
      if (flags.dryRun)
        return session.show(await session.look('checks.plan', check, { deep: true }), checkPlanText)
      const result = await runCheck(session, check, flags.yes)
      session.show(result, checkText)
      if (['fail', 'error'].includes(result.regression.verdict)) process.exitCode = 1
    })
}

async function wantsCanary(session: Session, id: string, tag: string): Promise<boolean> {
  const { canary } = await session.look('releases.offer', { id })
  if (!canary?.possible) return false
  await session.call('releases.create', { id, tag, dryRun: true })
  warn(describe(canary.said))
  return agrees('Release it as a canary?')
}

export function declareReleases(cli: Cli): void {
  const { program, session } = cli
  changing(
    program,
    'release <id> <tag>',
    'tag the skill as it is now with a version',
    'release deploy v1.2.0 --test',
  )
    .option('--notes <text>', 'what is new in it')
    .option('--canary', 'give a runnable skill only a share of the calls at first')
    .option('--test', 'check it first, and release it only if that passes')
    .addOption(realOption())
    .addOption(agentOption().implies({ real: true }))
    .addOption(modelOption())
    .addOption(judgeOption())
    .addOption(maxCostOption())
    .action(async (id, tag, flags) => {
      const asks = !flags.canary && !flags.yes && !flags.dryRun && isInteractive()
      const canary = asks ? await wantsCanary(session, id, tag) : flags.canary
      const release = { id, tag, notes: flags.notes ?? flags.reason, canary }
      const tests = flags.test ?? flags.real
      if (!tests && (flags.model ?? flags.judge ?? flags.maxCost))
        throw new Refusal('error.badInput', { field: '--test', cause: 'the other options need it' })
      if (!tests) return session.change('releases.create', release)

      // A tag that would be refused is not worth a test's cost.
      await session.call('releases.create', { ...release, dryRun: true })
      const check = checkOf(id, { kind: 'release' }, flags)
      if (flags.dryRun) {
        warn(testPlanText(await session.call('checks.plan', check)))
        return session.change('releases.create', release)
      }
      const result = await runCheck(session, check, flags.yes)
      warn(checkText(result))
      const { verdict } = result.regression
      if (verdict !== 'pass') throw new Refusal(`release.refused.${verdict}`, { skill: id })
      await session.change('releases.create', { ...release, checked: result.iteration })
    })

  reading(program, 'releases <id>', "list a skill's releases", 'releases deploy').action(async (id) =>
    session.show(
      await session.look('releases.list', { id }),
      (releases) =>
        table(
          releases.map(({ tag, iteration, at, author, notes }) => [
            tag,
            iteration === null ? 'by sync' : `iteration-${iteration}`,
            localTime(at),
            author,
            notes,
          ]),
        ) || `No release yet. Next: release ${id} v1.0.0`,
    ),
  )
  declareCheck(cli)
}
