import { describeForTerminal, message } from '#shared/messages.ts'
import type { BehaviorCase, TestCases, TestPlan, TestRun } from '#shared/model/testing.ts'
import { points } from '#shared/score.ts'
import { dollars, type LayerOutcomes } from '#shared/test-outcomes.ts'
import { localTime, table } from './terminal.ts'

export const layerText = ({ layer, verdict, facts, outcomes }: LayerOutcomes): string =>
  [
    `${layer}: ${verdict.toUpperCase()}`,
    ...outcomes.flatMap(({ name, verdict: own, details }) => [
      `  ${own.padEnd(5)} ${name}`,
      ...details.map((detail) => detail.replaceAll(/^/gm, '        ')),
    ]),
    ...facts.map((fact) => `  ${fact}`),
  ].join('\n')

export function estimateText({
  model,
  judge,
  agent,
  agentModel,
  modelCalls,
  agentRuns,
  estimatedUsd,
  maxCostUsd,
}: TestPlan): string {
  if (modelCalls + agentRuns === 0) return 'No model or agent is called, so this costs nothing.'
  const runs = agent ? ` (agent ${agent}, ${agentModel ? `model ${agentModel}` : 'with its own model'})` : ''
  const called = [model && `model ${model}`, judge && `judge ${judge}`].filter(Boolean).join(', ')
  const calls = modelCalls > 0 ? ` (${called})` : ''
  const cost = estimatedUsd === null ? 'The price is not known' : `About ${dollars(estimatedUsd)}`
  return `Agent runs: ${agentRuns}${runs}. Model calls: ${modelCalls}${calls}. ${cost}; the cap is ${dollars(maxCostUsd)}.`
}

const caseText = ({ id, source, prompt, files, checks, allowedTools, maxTurns }: BehaviorCase): string =>
  [
    `Case ${id}, in ${source}:`,
    prompt.replaceAll(/^/gm, '  '),
    ...(files.length > 0 ? [`  Files: ${files.join(', ')}`] : []),
    ...(allowedTools ? [`  Tools: ${allowedTools.join(', ') || 'none'}`] : []),
    ...(maxTurns ? [`  Turns: at most ${maxTurns}`] : []),
    ...(checks.script ? [`  Check script: ${checks.script.command.join(' ')}`] : []),
  ].join('\n')

export function unseenText({
  cases,
  openAgent,
  isThirdParty,
  powers,
  code,
}: NonNullable<TestPlan['unseen']>): string {
  const beside = code.flatMap(({ path, text }) => (text === null ? path : []))
  return [
    ...(openAgent ? [describeForTerminal(message('behavior.openAgent', { agent: openAgent }))] : []),
    ...(isThirdParty
      ? ['Someone else wrote these cases, and an agent will follow them on this machine.']
      : []),
    ...powers.map(describeForTerminal),
    ...cases.map(caseText),
    ...code.flatMap(({ path, text }) =>
      text === null ? [] : `${path}:\n${text.trimEnd().replaceAll(/^/gm, '  ')}`,
    ),
    ...(beside.length > 0 ? [`A script can also use: ${beside.join(', ')}`] : []),
  ].join('\n\n')
}

export const casesText = ({ trigger, behavior }: TestCases): string =>
  [
    table(
      trigger.map(({ query, shouldTrigger }) => [shouldTrigger ? 'Should trigger:' : 'Should not:', query]),
    ),
    ...behavior.map(caseText),
  ]
    .filter(Boolean)
    .join('\n\n') || 'No cases. Draft some with: skills-manager test gen SKILL'

export const testPlanText = (plan: TestPlan): string =>
  [
    ...(plan.unseen ? [unseenText(plan.unseen)] : []),
    estimateText(plan),
    ...plan.notices.map(describeForTerminal),
  ].join('\n')

function passRateOf(run: TestRun): number | undefined {
  if (run.layer === 'benchmark') return run.arms[0].passRate?.mean
  if (run.verdict === 'inconclusive') return undefined
  const judged = run.results.map(({ verdict }) => verdict).filter((verdict) => verdict !== 'error')
  return judged.length > 0 ? judged.filter((verdict) => verdict === 'pass').length / judged.length : undefined
}

const BAR = 10

/** Oldest first, so that the bars read as a trend. */
export function historyText(runs: TestRun[]): string {
  if (runs.length === 0) return 'No test has run on this skill.'
  const rows = runs.toReversed().map((run) => {
    const rate = passRateOf(run)
    const bar =
      rate === undefined ? '-' : `${'#'.repeat(Math.round(rate * BAR)).padEnd(BAR, '.')} ${points(rate)}%`
    const result =
      run.layer === 'benchmark' && run.verdict !== 'error'
        ? `${run.verdict}: ${run.conclusion}${run.retire ? ', could retire' : ''}`
        : run.verdict
    return [localTime(run.at), run.layer, run.iteration ?? '-', run.model ?? '-', bar, result]
  })
  return table([['WHEN', 'LAYER', 'ITERATION', 'MODEL', 'PASSED', 'RESULT'], ...rows])
}
