import { expect, test } from 'vitest'
import { commands } from '#shared/commands/index.ts'
import { Budget } from '#core/services/models/budget.ts'
import { LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startModel, type ModelRequest } from '#support/models.ts'
import { subjectOf } from '../common/subject.ts'
import { readBehaviorCases } from './cases.ts'
import { recordOutcomes } from './outcomes.ts'
import { openRunner } from './runner.ts'

const MODEL = 'claude-haiku-4-5'

const claudeOutput = (result: string) =>
  [
    { type: 'system', subtype: 'init', model: MODEL, session_id: 's', tools: [] },
    {
      type: 'assistant',
      message: { content: [{ type: 'tool_use', id: 't', name: 'Bash', input: { command: 'ls' } }] },
    },
    {
      type: 'result',
      subtype: 'success',
      is_error: false,
      result,
      num_turns: 2,
      duration_ms: 3000,
      total_cost_usd: 0.02,
      usage: { input_tokens: 9, output_tokens: 3 },
    },
  ]
    .map((line) => JSON.stringify(line))
    .join('\n')

async function setUp(cases: object[], answer: (request: ModelRequest) => unknown = () => ({ status: 400 })) {
  const { env, requests } = await startModel(answer)
  const core = startCore(new Home(), env)
  const { home, call } = core
  const target = home.skill('notes', 'Write notes.md.')
  home.write(
    'notes/evals/evals.json',
    JSON.stringify({ evals: cases.map((each) => ({ prompt: 'Write notes', ...each })) }),
  )
  const run = (options = {}) => call('tests.behavior', { target, ...options })
  const simulate = (options = {}) => run({ simulated: true, model: MODEL, ...options })
  const regrade = async (output: string, options = {}) => {
    home.write('runs/1.jsonl', claudeOutput(output))
    return (await run({ savedRuns: home.path('runs'), ...options })).results[0]
  }
  return { ...core, target, requests, run, simulate, regrade }
}

const schema = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } }
const SLOW = '^(a+)+$'
const LONG = `${'a'.repeat(60)}!`

test.each([
  [{ outputMatches: '(?i)^DONE' }, 'done', 'pass'],
  [{ outputMatches: '^DONE' }, 'done', 'fail'],
  [{ tools: ['bash'], skillUsed: false, maxCostUsd: 0.02, maxSeconds: 3 }, 'done', 'pass'],
  [{ tools: ['Bash', 'Write'] }, 'done', 'fail'],
  [{ skillUsed: true }, 'done', 'fail'],
  [{ maxCostUsd: 0.01 }, 'done', 'fail'],
  [{ maxSeconds: 2 }, 'done', 'fail'],
  [{ outputSchema: schema }, 'Here:\n```json\n{"n": 1}\n```', 'pass'],
  [{ outputSchema: { ...schema, $schema: 'http://json-schema.org/draft-07/schema#' } }, '{"n": 1}', 'pass'],
  [{ outputSchema: { ...schema, $async: true } }, '{"n": "1"}', 'fail'],
  [{ outputSchema: schema }, 'done', 'fail'],
  [{ outputSchema: { require: ['n'] } }, '{}', 'behavior.badSchema'],
  [{ outputMatches: SLOW }, LONG, 'behavior.slowCheck'],
  [{ outputSchema: { pattern: SLOW } }, `"${LONG}"`, 'behavior.slowCheck'],
  [{ files: { 'notes.md': '.' } }, 'done', 'behavior.filesNotSaved'],
  [{ tools: [] }, 'done', 'behavior.nothingToGrade'],
])('%j on saved output %j gives %s', async (checks, output, outcome) => {
  const result = await (await setUp([{ checks }])).regrade(output)
  expect(result.verdict === 'error' ? result.error?.code : result.verdict).toBe(outcome)
})

test('a checked file is read as people save it, and never through a link that leads out', async () => {
  const { home, regrade } = await setUp([{ checks: { files: { './a.txt': '^one\ntwo', 'b.txt': '' } } }])
  home.write('runs/1.files/a.txt', Buffer.from('\uFEFFone\r\ntwo', 'utf16le'))
  home.link('runs/1.files/b.txt', home.write('private.txt', 'private'))
  expect((await regrade('done')).grades.map(({ passed }) => passed)).toEqual([true, false])
})

test('options pick cases, and missing saved output is an error', async () => {
  const { home, run } = await setUp(['a', '../b', 'c'].map((id) => ({ id, checks: { skillUsed: true } })))
  const savedRuns = home.mkdir('runs')
  home.write('b.jsonl', claudeOutput('outside the folder'))
  expect(await run({ savedRuns, shard: { index: 2, count: 2 } })).toMatchObject({
    verdict: 'error',
    results: [{ case: '../b', error: { code: 'behavior.notSaved' } }],
  })
  expect((await run({ savedRuns, cases: ['c'] })).results).toMatchObject([{ case: 'c' }])
  await expect(run({ savedRuns, cases: ['d'] })).rejects.toMatchObject(refusal('behavior.noSuchCase'))
})

const grade = (number: number, passed: boolean) => ({ number, passed, evidence: `Evidence ${number}` })

test.each([
  [{ grades: [grade(2, true), grade(1, true)] }, 'pass'],
  [{ grades: [grade(1, true), grade(2, false)] }, 'fail'],
  [{ grades: [grade(1, true)] }, 'error'],
  [{ grades: [grade(1, true), grade(1, false), grade(2, true)] }, 'error'],
  [{ text: 'Looks good' }, 'error'],
  [{ status: 401 }, 'error'],
])('a judge that answers %j gives %s', async (reply, verdict) => {
  const { regrade, requests } = await setUp(
    [{ assertions: ['Is short'], expected_output: 'A list' }],
    () => reply,
  )
  expect((await regrade('The notes', { judge: MODEL })).verdict).toBe(verdict)
  expect(requests[0].prompt).toMatch(/The notes[^]*Is short[^]*A list/)
})

test('assertions without a judge are an error, though every check would pass', async () => {
  const { regrade } = await setUp([{ assertions: ['Is short'], checks: { outputMatches: 'done' } }])
  expect(await regrade('done')).toMatchObject({ verdict: 'error', error: { code: 'behavior.noJudge' } })
})

const playing = (moves: [string, object][]) => (request: ModelRequest) => {
  const move = moves[request.messages.filter(({ role }) => role === 'tool').length]
  return move ? { toolCall: { name: move[0], input: move[1] } } : { text: 'done' }
}

test('a simulation has the skill and the input files, and touches nothing real', async () => {
  const moves: [string, object][] = []
  const checks = { skillUsed: true, tools: ['Edit', 'mcp__jira__file'], files: { 'in.txt': '^new$' } }
  const { home, simulate, requests } = await setUp([{ files: ['in.txt'], checks }], playing(moves))
  home.write('notes/in.txt', 'old')
  moves.push(
    ['Skill', { skill: 'notes' }],
    ['Read', { file_path: home.write('private.txt', 'private words') }],
    ['Read', { file_path: '/skills/notes/evals/evals.json' }],
    ['Write', { file_path: home.path('made.txt'), content: 'x' }],
    ['Bash', { command: `touch ${home.path('ran.txt')}` }],
    ['Edit', { file_path: '/work/in.txt', old_string: 'old', new_string: 'new' }],
    ['mcp__jira__file', { title: 'x' }],
  )
  const before = home.tree()
  expect(await simulate()).toMatchObject({ verdict: 'pass', mode: 'simulated', cost: { inputTokens: 800 } })
  expect(home.tree()).toEqual(before)
  const sent = JSON.stringify(requests.at(-1)?.messages)
  expect(sent).toContain('Write notes.md.')
  expect(sent).not.toMatch(/private words|skillUsed/)
})

test('running out of turns fails a case, and running out of money is an error', async () => {
  const cases = [{ checks: { tools: ['Glob'] } }, { checks: { tools: ['Glob'] } }]
  const { simulate } = await setUp(cases, () => ({ toolCall: { name: 'Glob', input: {} } }))
  expect((await simulate({ maxTurns: 2 })).results).toMatchObject([{ verdict: 'fail' }, { verdict: 'fail' }])
  const { results } = await simulate({ maxTurns: 1, maxCostUsd: 1e-6 })
  expect(results[1]).toMatchObject({ verdict: 'error', error: { code: 'error.costCap' } })
})

test('without the skill, skillUsed is not graded', async () => {
  const { context, target, requests } = await setUp(
    [{ checks: { skillUsed: true, outputMatches: 'done' } }],
    playing([]),
  )
  const subject = await subjectOf(context, target)
  const options = commands['tests.behavior'].input.parse({ target, simulated: true, model: MODEL })
  const result = await openRunner(context, subject, options, new Budget(1)).run(
    readBehaviorCases(subject).cases[0],
    null,
  )
  expect(result).toMatchObject({ verdict: 'pass', grades: [{ kind: 'outputMatches' }] })
  expect(requests[0].tools).not.toContain('Skill')
})

test('a plan calls nothing, and prices the agent and the judge', async () => {
  const { call, target, requests } = await setUp([
    { assertions: ['Is short'] },
    { checks: { skillUsed: true } },
  ])
  const plan = (options: object) =>
    call('tests.plan', { target, layer: 'behavior', agent: 'claude-code', judge: MODEL, ...options })
  const both = await plan({ maxCostUsd: 0.01 })
  expect(both).toMatchObject({
    agentRuns: 2,
    modelCalls: 1,
    judge: MODEL,
    notices: expect.arrayContaining([expect.objectContaining({ code: 'behavior.overCap' })]),
  })
  expect((await plan({ cases: ['2'] })).estimatedUsd).toBeLessThan((both.estimatedUsd ?? 0) / 2)
  expect((await plan({ model: 'claude:unheard-of' })).estimatedUsd).toBeNull()
  expect(requests).toEqual([])
})

test("success counts each case's latest real result on the live version", async () => {
  const { home, act, call, context, target, simulate, regrade } = await setUp(
    [{ checks: { outputMatches: 'done' } }],
    playing([]),
  )
  await act('skills.add', { source: target })
  const success = async () => {
    const { usage, signals } = await call('skills.show', { id: 'notes' })
    return [usage.outcomes.testedGood, usage.outcomes.testedBad, signals.success.norm]
  }
  const result = await regrade('done', { target: 'notes' })
  await simulate({ target: 'notes' })
  expect(await success()).toEqual([0, 0, 0.5])

  const subject = await subjectOf(context, 'notes')
  await recordOutcomes(context, subject, [
    { ...result, verdict: 'fail' },
    { ...result, case: '2' },
  ])
  expect(await success()).toEqual([1, 1, 0.5])
  await recordOutcomes(context, subject, [result, { ...result, case: '2', verdict: 'error' }])
  expect(await success()).toEqual([2, 0, 0.75])

  home.write(`${LIBRARY}/notes/references/new.md`, 'Changed while it ran')
  await recordOutcomes(context, subject, [result])
  expect(await success()).toEqual([0, 0, 0.5])
})

test.each([{ tools: ['Bash'] }, { skillUsed: true }, { skillUsed: false }])(
  '%j cannot be told from a final result alone',
  async (checks) => {
    const { home, run } = await setUp([{ checks }])
    home.write('runs/1.json', claudeOutput('done').split('\n')[2])
    expect((await run({ savedRuns: home.path('runs') })).results).toMatchObject([
      { verdict: 'error', error: { code: 'behavior.callsNotSaved' } },
    ])
  },
)

test('a slip in the name of a field does not let the rest of the case pass', async () => {
  const { regrade } = await setUp([{ assertion: ['It is right'], checks: { outputMatches: 'done' } }])
  await expect(regrade('done')).rejects.toThrow('should be "assertions"')
})
