import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import { describe, message, type Message } from '#shared/messages.ts'
import {
  DIMENSIONS,
  shownEnding,
  type Comparison,
  type OptimizeRun,
  type Regression,
  type Round,
} from '#shared/model/optimize.ts'
import { comparisonTitle, gainSaid, passedBy } from '#shared/regression-words.ts'
import { points } from '#shared/score.ts'
import { costText } from '#shared/test-outcomes.ts'
import { plain } from '#core/features/testing/report.ts'

export const endingText = (run: OptimizeRun): string => shownEnding(run).replace('-', ' ')

function offered({ regression, proposal }: OptimizeRun): Message {
  const params = { proposal: proposal ?? '' }
  if (regression?.verdict === 'inconclusive') return message('optimize.offeredInconclusive', params)
  if (regression?.verdict !== 'pass') return message('optimize.offeredUntested', params)
  return message(regression.gain?.clear ? 'optimize.offeredBetter' : 'optimize.offeredNoWorse', params)
}

/** What came of a run. Only a measured gain is called better. */
export function conclusionOf(run: OptimizeRun): Message {
  const { id, error, outcome, ending, best, regression } = run
  if (error) return message('optimize.stopped', { run: id, cause: error })
  if (outcome === 'nothing-to-change') return message('optimize.nothingToChange')
  if (outcome === 'merged') return message('optimize.merged')
  if (outcome === 'in-review') return offered(run)
  if (best === null) return message('optimize.noCandidate')
  if (ending !== 'test-failed') return message('optimize.notOffered')
  return message(regression?.verdict === 'fail' ? 'optimize.regressed' : 'optimize.noGain')
}

export const roundName = (index: number, best: number | null): string =>
  index === 0 ? 'live' : `round ${index}${index === best ? ' (best)' : ''}`

function testsCell(tests: Regression | undefined): string {
  const [live, candidate] = [passedBy(tests, 'current'), passedBy(tests, 'candidate')]
  const failed = tests?.verdict === 'fail'
  if (live === null || candidate === null) return failed ? 'fail' : '-'
  return `${points(live)}% to ${points(candidate)}%${failed ? ', fail' : ''}`
}

/** The rows of a table of scores, its heading first. */
export const scoreRows = ({ rounds, best }: OptimizeRun): (string | number)[][] => [
  ['text', ...DIMENSIONS, 'total', 'needed', 'tests passed'],
  ...rounds.map(({ evaluation, threshold, tests }, index) => [
    roundName(index, best),
    ...DIMENSIONS.map((dimension) => evaluation?.scores[dimension] ?? '-'),
    evaluation?.total ?? '-',
    threshold,
    testsCell(tests),
  ]),
]

export const spendingText = ({ cost, seconds }: OptimizeRun): string =>
  `${costText(cost)} Time: ${seconds.toFixed(1)} s.`

const table = (rows: (string | number)[][]): string =>
  rows
    .toSpliced(1, 0, rows[0]?.map(() => '---') ?? [])
    .map((row) => `| ${row.map((cell) => plain(String(cell))).join(' | ')} |`)
    .join('\n')

/** The fence is longer than any in the text, so nothing in it can get out. */
function fenced(patch: string): string {
  const longest = (patch.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}diff\n${patch.trimEnd()}\n${fence}`
}

function roundSection({ summary, discarded, evaluation, diff }: Round, name: string): string[] {
  const feedback = evaluation?.feedback.map(({ dimension, text }) => `- ${dimension}: ${plain(text)}`)
  const options = { headerOptions: FILE_HEADERS_ONLY }
  const patch =
    diff && createTwoFilesPatch('live', 'candidate', diff.before ?? '', diff.after ?? '', '', '', options)
  return [
    `### ${name}`,
    summary && `The optimiser: ${plain(summary)}`,
    discarded && `Discarded: ${plain(describe(discarded))}`,
    feedback && (feedback.join('\n') || 'The evaluator found nothing wrong.'),
    patch && fenced(patch),
  ].flatMap((paragraph) => paragraph ?? [])
}

function comparisonSection(comparison: Comparison): string[] {
  const { verdict, cases, error } = comparison
  const rows = cases.map((each) => [each.case, `${points(each.current)}%`, `${points(each.candidate)}%`])
  return [
    `### ${plain(describe(comparisonTitle(comparison)))}: ${verdict}`,
    ...(error ? [`Error: ${plain(describe(error))}`] : []),
    ...(rows.length > 0 ? [table([['case', 'live', 'candidate'], ...rows])] : []),
  ]
}

const notes = (notices: Message[]): string[] => notices.map((said) => `Note: ${plain(describe(said))}`)

const testSections = ({ verdict, lint, comparisons, gain, notices }: Regression): string[] => [
  `## Tests: ${verdict}`,
  lint.map(({ line, rule, said }) => `- Line ${line}, ${plain(rule)}: ${plain(describe(said))}`).join('\n') ||
    'Lint found no new error.',
  ...(gain ? [plain(describe(gainSaid(gain)))] : []),
  ...notes(notices),
  ...comparisons.flatMap(comparisonSection),
]

export function reportMarkdown(run: OptimizeRun): string {
  const { id, skill, model, evaluator, rounds, best, regression, notices } = run
  const paragraphs = [
    `# ${plain(skill)}, run ${id}: ${endingText(run)}`,
    plain(describe(conclusionOf(run))),
    ...notes(notices),
    spendingText(run),
    '## Scores',
    `Optimised by ${plain(model)} and scored by ${plain(evaluator)}. A score is an opinion; only the tests measure.`,
    table(scoreRows(run)),
    ...rounds.flatMap((round, index) => roundSection(round, roundName(index, best))),
    ...(regression ? testSections(regression) : ['## Tests: not run']),
  ]
  // A report may be printed to a terminal.
  return `${paragraphs.join('\n\n').replaceAll(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD')}\n`
}
