import { InvalidArgumentError, Option } from '@commander-js/extra-typings'
import { settingsSchema } from '#shared/commands/app.ts'
import { MAX_CANARY, type Settings } from '#shared/model/app.ts'
import { DEFAULT_WEIGHTS, points, rescaleWeights, SIGNALS, type Weights } from '#shared/score.ts'
import { clientIds } from '#core/index.ts'
import { reading, wholeNumber, type Cli } from '../define.ts'
import { table } from '../terminal.ts'

function parseWeight(typed: string, before: Partial<Weights> | undefined): Partial<Weights> {
  const [, name, value] = /^(\w+)=(\d*\.?\d+)$/.exec(typed) ?? []
  const signal = SIGNALS.find((each) => each === name)
  if (!signal) throw new InvalidArgumentError(`Write it as usage=0.5. The signals are ${SIGNALS.join(', ')}.`)
  return { ...before, [signal]: Number(value) }
}

const numberFor = (field: keyof Settings, advice: string) => (typed: string) => {
  if (settingsSchema.shape[field].safeParse(Number(typed)).success) return Number(typed)
  throw new InvalidArgumentError(advice)
}
const parseCap = numberFor('maxCostUsd', 'Give a number of US dollars above 0, such as 2.50.')
const parseScore = numberFor('passScore', 'Give a whole number from 1 to 100.')
const canaryNumber = (field: keyof typeof MAX_CANARY) =>
  numberFor(field, `Give a whole number from 1 to ${MAX_CANARY[field]}.`)

const modelOf = (typed: string | undefined) => (typed === 'none' ? null : typed)

function settingsText(settings: Settings): string {
  const { language, theme, weights, topCount } = settings
  const shares = rescaleWeights(weights)
  const rows = SIGNALS.map((name) => [`${name} weight`, `${weights[name]} (${points(shares[name])}%)`])
  return table([
    ['language', language],
    ['theme', theme],
    ['top', topCount],
    ['read prompts', settings.readPrompts ? 'on' : 'off'],
    ['auto sync', settings.autoSync ? 'on' : 'off'],
    ...rows,
    ['model', settings.testModel ?? 'none'],
    ['judge', settings.judgeModel ?? 'none'],
    ['agent', settings.testAgent],
    ['max cost', `$${settings.maxCostUsd}`],
    ['pass score', settings.passScore],
    ['first pass score', settings.firstPassScore],
    ['confidence gate', settings.confidenceGate ? 'on' : 'off'],
    ['canary', `${settings.canaryPercent}% of calls for ${settings.canaryHours} h`],
  ])
}

export function declareSettings({ program, session }: Cli): void {
  reading(
    program,
    'settings',
    'show or change the score weights, the Top N, test models, pass scores, language and theme',
    'settings --weight usage=0.5 recency=0.2',
  )
    .option('--weight <pairs...>', 'signal=number; the five are rescaled to sum to 1', parseWeight)
    .option('--top <n>', 'how many skills a connected agent is told about at the start', (typed) =>
      typed === '0' ? 0 : wholeNumber(typed),
    )
    .addOption(
      new Option(
        '--read-prompts <state>',
        'read your past conversations to suggest skills and cards; off forgets what was learnt',
      ).choices(['on', 'off'] as const),
    )
    .addOption(
      new Option('--auto-sync <state>', 'sync every 15 minutes while the app is open').choices([
        'on',
        'off',
      ] as const),
    )
    .option('--reset-weights', 'start from the default weights')
    .addOption(
      new Option('--language <code>', "the app's language").choices(settingsSchema.shape.language.options),
    )
    .addOption(new Option('--theme <name>', "the app's theme").choices(settingsSchema.shape.theme.options))
    .option('--model <name>', 'the model that tests use, or none')
    .option('--judge <name>', 'the model that grades, or none')
    .addOption(new Option('--agent <tool>', 'the agent that tests run').choices(clientIds('tests')))
    .option('--max-cost <usd>', 'what one command may spend on models and agents', parseCap)
    .option('--pass-score <n>', "the evaluator's total that a candidate must reach", parseScore)
    .option('--first-pass-score <n>', 'the total at which optimize leaves a skill as it is', parseScore)
    .addOption(
      new Option(
        '--confidence-gate <state>',
        'merge a clear gain into a mutable skill without review',
      ).choices(['on', 'off'] as const),
    )
    .option('--canary-percent <n>', 'the share of calls that a canary takes', canaryNumber('canaryPercent'))
    .option('--canary-hours <n>', 'for how long it takes them', canaryNumber('canaryHours'))
    .option('--dry-run', 'show the result and change nothing')
    .option('-y, --yes', 'accepted, and not needed')
    .action(async (flags) => {
      const { weight, resetWeights, confidenceGate } = flags
      const { settings } = await session.call('app.overview', {})
      const given = {
        weights: (weight ?? resetWeights) && {
          ...(resetWeights ? DEFAULT_WEIGHTS : settings.weights),
          ...weight,
        },
        language: flags.language,
        theme: flags.theme,
        topCount: flags.top,
        readPrompts: flags.readPrompts && flags.readPrompts === 'on',
        autoSync: flags.autoSync && flags.autoSync === 'on',
        testModel: modelOf(flags.model),
        judgeModel: modelOf(flags.judge),
        testAgent: flags.agent,
        maxCostUsd: flags.maxCost,
        passScore: flags.passScore,
        firstPassScore: flags.firstPassScore,
        confidenceGate: confidenceGate && confidenceGate === 'on',
        canaryPercent: flags.canaryPercent,
        canaryHours: flags.canaryHours,
      } satisfies Partial<Settings>
      // Only what was given is sent, so that another process's change to the rest is kept.
      const changes = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined))
      const saves = !flags.dryRun && Object.keys(changes).length > 0
      session.show(
        saves ? await session.call('settings.update', changes) : { ...settings, ...changes },
        settingsText,
      )
    })
}
