import { describeForTerminal, message, type MessageCode, type MessageParams } from '#shared/messages.ts'
import { DECIDERS, TRIAL_VERSIONS, type Trial, type TrialSide } from '#shared/model/trials.ts'
import { points } from '#shared/score.ts'
import { changing, group, reading, wholeNumber, type Cli } from '../define.ts'
import { localTime, table } from '../terminal.ts'

const say = (code: MessageCode, params?: MessageParams): string => describeForTerminal(message(code, params))

const rateText = ({ rate }: TrialSide): string =>
  rate ? `${points(rate.mean)}% (${points(rate.low)} to ${points(rate.high)})` : '-'

export function trialText(trial: Trial): string {
  const { comparison, uncounted, projects, canary } = trial
  const sides = TRIAL_VERSIONS.map((version) => comparison[version])
  const { difference, conclusion } = comparison
  const decided = DECIDERS.filter((by) => sides.some(({ decidedBy }) => decidedBy[by])).map((by) => [
    `  ${say(`trial.decidedBy.${by}`)}`,
    ...sides.map(({ decidedBy }) => `${decidedBy[by]?.good ?? 0} good, ${decidedBy[by]?.bad ?? 0} bad`),
  ])
  const what = canary ? `canary of ${canary.tags.candidate}` : `proposal ${trial.proposal}`
  const end = trial.endedAt ?? canary?.endsAt
  return [
    `${trial.skill}: ${trial.state}, ${what}, from ${localTime(trial.startedAt)}` +
      (end === undefined ? '' : ` to ${localTime(end)}`),
    ...projects.flatMap(({ path: project, tools, leftOut, alias }) => [
      `  ${project}: ${tools.join(', ') || 'no tool'}${alias ? ` (/${alias} in Claude Code)` : ''}`,
      ...leftOut.map(
        ({ toolName: tool, why, path }) => `  ${say(`trial.leftOut.${why}`, { tool, project, path })}`,
      ),
    ]),
    table([
      ['', ...TRIAL_VERSIONS.map((version) => canary?.tags[version] ?? version)],
      [canary ? '  Successful calls' : '  Good uses', ...sides.map(({ good, uses }) => `${good} of ${uses}`)],
      ['  Rate (95% interval)', ...sides.map(rateText)],
      ...decided,
    ]),
    ...(canary?.said ?? [message(`trial.conclusion.${conclusion}`)]).map(
      (said) => `  ${describeForTerminal(said)}`,
    ),
    difference &&
      `  ${say('trial.difference', { mean: points(difference.mean), low: points(difference.low), high: points(difference.high) })}`,
    difference && !canary && `  ${say('trial.caution')}`,
    uncounted.uses + uncounted.ratings > 0 && `  ${say('trial.uncounted', uncounted)}`,
    ...trial.changed.map((version) => `  ${say(`trial.changed.${version}`)}`),
  ]
    .filter(Boolean)
    .join('\n')
}

export function declareTrial({ program, session }: Cli): void {
  const trial = group(
    program,
    'trial',
    'try a proposed SKILL.md in chosen projects, or follow a canary',
    'trial list pdf',
  )

  changing(
    trial,
    'start',
    'give a proposal to the agents in these projects',
    'trial start 3 --project ~/shop',
  )
    .argument('<proposal>', 'its number, as review lists it', wholeNumber)
    .requiredOption('--project <dirs...>', 'the projects that get the candidate')
    .action((proposal, { project }) => session.change('trials.start', { proposal, projects: project }))

  reading(
    trial,
    'list [id]',
    "compare each candidate's outcomes with the current version's",
    'trial list deploy',
  ).action(async (id) =>
    session.show(
      await session.look('trials.list', { id }),
      (trials) => trials.map(trialText).join('\n\n') || 'No trials. See: skills-manager trial start --help',
    ),
  )

  changing(trial, 'promote <id>', 'approve the candidate for everywhere', 'trial promote deploy').action(
    (id) => session.change('trials.promote', { id }),
  )

  changing(
    trial,
    'withdraw <id>',
    'go back to the current version; the proposal or release is kept',
    'trial withdraw deploy',
  ).action((id) => session.change('trials.withdraw', { id }))
}
