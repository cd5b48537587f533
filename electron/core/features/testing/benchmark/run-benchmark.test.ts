import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { runOutcomes } from '#shared/test-outcomes.ts'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startModel, type ModelRequest } from '#support/models.ts'

const evals = (count: number, checks: object = { skillUsed: true, outputMatches: 'AHOY' }) =>
  JSON.stringify({
    evals: Array.from({ length: count }, (_, index) => ({
      id: index + 1,
      prompt: `Greet ${index + 1}`,
      checks,
    })),
  })

const hasSkill = ({ tools }: ModelRequest) => tools.includes('Skill')

/** Loads the skill if there is one, and says the word that it gives. */
function obey(request: ModelRequest) {
  if (!hasSkill(request)) return { text: 'Hello' }
  const loaded = request.messages.find(({ role }) => role === 'tool')
  return loaded
    ? { text: /Say (\w+)/.exec(loaded.content)?.[1] }
    : { toolCall: { name: 'Skill', input: { skill: 'greet' } } }
}

async function setUp(answer: (request: ModelRequest) => unknown, cases = evals(2)) {
  const { env, requests } = await startModel(answer)
  const core = startCore(new Home(), {
    ANTHROPIC_BASE_URL: env.ANTHROPIC_BASE_URL,
    ANTHROPIC_API_KEY: env.ANTHROPIC_API_KEY,
  })
  core.home.skill('source/greet', 'Say AHOY.')
  core.home.write('source/greet/evals/evals.json', cases)
  await core.act('skills.add', { source: core.home.path('source'), skills: ['greet'] })
  const options = { target: 'greet', simulated: true, model: 'claude-haiku-4-5' }
  const benchmark = (more = {}) => core.call('tests.benchmark', { ...options, ...more })
  return { ...core, requests, options, benchmark }
}

test('a skill that helps wins, the sides take turns, and the run is kept and written out', async () => {
  const { benchmark, requests, call, options } = await setUp(obey)
  expect(await call('tests.plan', { ...options, layer: 'benchmark' })).toMatchObject({
    modelCalls: 48,
    notices: [],
  })
  const run = await benchmark()
  expect(run).toMatchObject({
    verdict: 'pass',
    conclusion: 'better',
    preference: null,
    retire: false,
    difference: { mean: 1 },
  })
  expect(codesOf(run.analysis)).toEqual(
    expect.arrayContaining(['benchmark.helps', 'benchmark.tokens', 'benchmark.usd']),
  )
  const order = requests
    .filter(({ messages }) => messages.length === 1)
    .map((request) => Number(hasSkill(request)))
  expect(order.join('')).toBe('100101101001')
  expect(await call('tests.history', { target: 'greet' })).toEqual([run])

  const written = JSON.parse(readFileSync(run.file, 'utf8'))
  expect(written).toMatchObject({
    metadata: {
      skill_name: 'greet',
      executor_model: options.model,
      evals_run: [1, 2],
      runs_per_configuration: 3,
    },
    run_summary: {
      with_skill: { pass_rate: { mean: 1, stddev: 0, min: 1, max: 1 } },
      without_skill: { tokens: { mean: 120 } },
      delta: { pass_rate: '+1.00', tokens: '+120' },
    },
  })
  expect(written.runs).toHaveLength(12)
  expect(written.runs.at(-1)).toMatchObject({
    eval_id: 2,
    configuration: 'without_skill',
    run_number: 3,
    result: { pass_rate: 0, passed: 0, failed: 1, total: 1, tokens: 120, tool_calls: 0, errors: 0 },
    expectations: [{ text: 'outputMatches: AHOY', passed: false }],
  })
})

test('an iteration that broke the skill is worse than the one before, on the live cases', async () => {
  const { benchmark, home } = await setUp(obey, evals(1, { outputMatches: 'never' }))
  home.skill(`${LIBRARY}/greet`, 'Say nothing.')
  home.write(`${LIBRARY}/greet/evals/evals.json`, evals(2))
  const before = home.tree(LIBRARY)
  const run = await benchmark({ against: 1 })
  expect(run).toMatchObject({
    verdict: 'fail',
    conclusion: 'worse',
    iteration: 2,
    arms: [{ name: 'iteration-2' }, { name: 'iteration-1' }],
  })
  expect(codesOf(run.analysis)).toContain('benchmark.hurts')
  expect(await benchmark({ iteration: 1 })).toMatchObject({ conclusion: 'better', iteration: 1 })
  expect(home.tree(LIBRARY)).toEqual(before)
})

test.for([
  {
    judge: 'always picks the first answer',
    pick: () => 'A',
    preference: { first: 0, second: 0, ties: 9 },
    conclusion: 'no-clear-difference',
  },
  {
    judge: 'reads the answers',
    pick: (A: string) => (A === 'AHOY' ? 'A' : 'B'),
    preference: { first: 9, second: 0, ties: 0 },
    conclusion: 'better',
  },
])('a judge that $judge gives $conclusion', async ({ pick, preference, conclusion }) => {
  const judge = 'claude-sonnet-4-5'
  const { benchmark, requests } = await setUp(
    (request) =>
      request.model === judge ? { reasoning: '', winner: pick(JSON.parse(request.prompt).A) } : obey(request),
    evals(3, { outputMatches: '.' }),
  )
  expect(await benchmark({ judge })).toMatchObject({ verdict: 'pass', preference, conclusion })
  expect(JSON.stringify(requests.filter(({ model }) => model === judge).map(({ body }) => body))).not.toMatch(
    /skill|iteration/i,
  )
})

test('a judge that fails counts for neither side', async () => {
  const { benchmark } = await setUp((request) =>
    request.tools.includes('Read') ? obey(request) : { status: 400 },
  )
  const run = await benchmark({ judge: 'claude-sonnet-4-5' })
  expect(run).toMatchObject({ conclusion: 'better', preference: null })
  expect(codesOf(run.notices)).toContain('benchmark.comparatorFailed')
})

test.each([
  // Passes of 6 with the skill, passes without it, and whether the agent loads it.
  [0, 0, false, 'fail', 'benchmark.neverLoaded'],
  [6, 0, false, 'fail', 'benchmark.neverLoaded'],
  [0, 0, true, 'fail', 'benchmark.mostlyFails'],
  [2, 2, true, 'fail', 'benchmark.mostlyFails'],
  [4, 6, true, 'inconclusive', 'benchmark.lowerUnclear'],
  [6, 6, true, 'pass', 'benchmark.alwaysPasses'],
])('%i passes against %i, loaded: %s, is %s', async (withSkill, without, loads, verdict, code) => {
  const left = [without, withSkill]
  const { benchmark } = await setUp((request) =>
    loads && hasSkill(request) && request.messages.length === 1
      ? obey(request)
      : { text: left[Number(hasSkill(request))]-- > 0 ? 'AHOY' : 'no' },
  )
  const run = await benchmark()
  expect(run.verdict).toBe(verdict)
  expect(codesOf(run.analysis)).toContain(code)
})

test('errors are left out of the rates', async () => {
  let seen = 0
  const { benchmark } = await setUp((request) =>
    hasSkill(request) && ++seen <= 2 ? { status: 400 } : { text: 'AHOY' },
  )
  const run = await benchmark()
  expect(run).toMatchObject({
    verdict: 'fail',
    conclusion: 'no-clear-difference',
    arms: [{ passRate: { mean: 1 } }, { passRate: { mean: 1 } }],
  })
  expect(run.notices).toContainEqual({ code: 'benchmark.errors', params: { count: 2, total: 12 } })
  expect(codesOf(run.analysis)).toEqual(
    expect.arrayContaining(['benchmark.alwaysPasses', 'benchmark.notLoaded', 'benchmark.neverLoaded']),
  )
  expect(JSON.parse(readFileSync(run.file, 'utf8')).runs).toHaveLength(10)
})

test('a side that only errs, a dead model and the cost cap are errors, and no finding', async () => {
  let fails = hasSkill
  const { benchmark } = await setUp((request) => (fails(request) ? { status: 400 } : { text: 'AHOY' }))
  const nothing = { verdict: 'error', conclusion: 'no-clear-difference', difference: null, retire: false }
  expect(await benchmark()).toMatchObject(nothing)
  fails = () => true
  const dead = await benchmark()
  expect(dead).toMatchObject(nothing)
  expect(JSON.stringify(runOutcomes(dead)) + readFileSync(dead.file, 'utf8')).not.toContain(
    'no clear difference',
  )
  expect(dead.notices[0]).toMatchObject({ code: 'benchmark.stoppedOnErrors', params: { done: 6, total: 12 } })
  fails = () => false
  const capped = await benchmark({ maxCostUsd: 0.0005 })
  expect([capped.verdict, capped.notices[0].code]).toEqual(['error', 'benchmark.stoppedAtCap'])
})

test('flaky and hopeless cases are named, and so is a changed model', async () => {
  let turn = 0
  const { benchmark } = await setUp(({ prompt }) => ({
    text: prompt === 'Greet 1' && ++turn <= 2 ? 'AHOY' : 'no',
  }))
  const run = await benchmark()
  expect(run.previousModel).toBeNull()
  expect(run.analysis.slice(0, 2)).toMatchObject([
    { code: 'benchmark.alwaysFails', params: { cases: '2' } },
    { code: 'benchmark.flaky', params: { cases: '1' } },
  ])
  const next = await benchmark({ model: 'claude-sonnet-4-5', repeats: 1 })
  expect(next.previousModel).toBe('claude-haiku-4-5')
  expect(codesOf(next.notices)).toEqual(
    expect.arrayContaining(['benchmark.modelChanged', 'benchmark.tooFewRuns']),
  )
})

test('what cannot be compared is refused before anything is paid for', async () => {
  const { benchmark, home, requests } = await setUp(obey, evals(2, { skillUsed: true, tools: ['Skill'] }))
  await expect(benchmark()).rejects.toMatchObject(refusal('error.benchmarkNothingToCompare'))
  await expect(benchmark({ against: 9 })).rejects.toMatchObject(refusal('error.noSuchIteration'))
  await expect(benchmark({ savedRuns: home.root })).rejects.toMatchObject(refusal('error.benchmarkSaved'))
  await expect(benchmark({ target: home.path('source/greet'), against: 1 })).rejects.toMatchObject(
    refusal('error.benchmarkNoHistory'),
  )
  expect(requests).toEqual([])
})
