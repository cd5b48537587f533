import { describeForTerminal, message, type Message } from '#shared/messages.ts'
import { TRIAL_VERSIONS, type Trial, type TrialSide } from '#shared/model/trials.ts'
import { points } from '#shared/score.ts'
import { conclusionOf, decidersOf, differenceOf, leftOutOf } from '#shared/trial-words.ts'
import { changing, group, reading, wholeNumber, type Cli } from '../define.ts'
import { localTime, table, lines } from '../terminal.ts'

const indented = (said: Message): string => `  ${describeForTerminal(said)}`

const rateText = ({ rate }: TrialSide): string =>
  rate ? `${points(rate.mean)}% (${points(rate.low)} to ${points(rate.high)})` : '-'

export function trialText(trial: Trial): string {
  const { comparison, uncounted, projects, canary } = trial
  const sides = TRIAL_VERSIONS.map((version) => comparison[version])
  const decided = decidersOf(trial).map((by) => [
    indented(message(`trial.decidedBy.${by}`)),
    ...sides.map(({ decidedBy }) => `${decidedBy[by]?.good ?? 0} good, ${decidedBy[by]?.bad ?? 0} bad`),
  ])
  const what = canary ? `canary of ${canary.tags.candidate}` : `proposal ${trial.proposal}`
  const end = trial.endedAt ?? canary?.endsAt
  return lines(
    `${trial.skill}: ${trial.state}, ${what}, from ${localTime(trial.startedAt)}` +
      (end === undefined ? '' : ` to ${localTime(end)}`),
    ...projects.flatMap((project) => [
      `  ${project.path}: ${project.tools.join(', ') || 'no tool'}${project.alias ? ` (/${project.alias} in Claude Code)` : ''}`,
      ...leftOutOf(project).map(indented),
    ]),
    table([
      ['', ...TRIAL_VERSIONS.map((version) => canary?.tags[version] ?? version)],
      [canary ? '  Successful calls' : '  Good uses', ...sides.map(({ good, uses }) => `${good} of ${uses}`)],
      ['  Rate (95% interval)', ...sides.map(rateText)],
      ...decided,
    ]),
    ...[...conclusionOf(trial), ...differenceOf(trial)].map(indented),
    uncounted.uses + uncounted.ratings > 0 && indented(message('trial.uncounted', uncounted)),
    ...trial.changed.map((version) => indented(message(`trial.changed.${version}`))),
  )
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
