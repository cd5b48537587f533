import { existsSync, readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Job } from '#core/foundation/base/job.ts'
import { Budget } from '#core/services/models/budget.ts'
import { subjectOf } from '#core/features/testing/common/subject.ts'
import { CARD, codesOf, LIBRARY, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startModel, type ModelRequest } from '#support/models.ts'
import { startTeam } from '#support/team.ts'
import { withCandidate } from './candidate.ts'
import { opensGate } from './gate.ts'
import { splitCases, visibleEvidence } from './held-out.ts'
import { planRegression } from './plan.ts'
import { compareVersions, lintCandidate, regressCandidate } from './regress.ts'

const OPTIONS = { model: 'claude-haiku-4-5' }
const DESCRIPTION = 'Fetches prices. Use when asked for prices.'

const entry = (body: string, description = DESCRIPTION) =>
  `---\nname: fetch-data\ndescription: ${description}\n---\n\n${body}\n`
const evals = (...patterns: string[]) =>
  JSON.stringify({
    evals: patterns.map((outputMatches, at) => ({
      id: at + 1,
      prompt: `Task ${at + 1}`,
      checks: { outputMatches },
    })),
  })
const TRIGGERS = ['prices', 'quotes', 'weather'].flatMap((topic) =>
  Array.from({ length: 8 }, (_, at) => ({ query: `${topic} ${at}`, shouldTrigger: topic !== 'weather' })),
)
const TRIGGER_FILE = {
  'evals/trigger_cases.json': JSON.stringify(
    TRIGGERS.map(({ query, shouldTrigger }) => ({ query, should_trigger: shouldTrigger })),
  ),
}

/** As a router, it goes by the prompt's first word. As an agent, it loads `fetch-data` and says what that tells it to. */
function obey({ system, prompt, messages }: ModelRequest): unknown {
  if (system.includes('skill router')) {
    const { skills, request } = JSON.parse(prompt)
    return {
      skill: skills.find(({ description }) => description.includes(request.split(' ')[0]))?.name ?? null,
    }
  }
  const loaded = messages.find(({ role }) => role === 'tool')
  if (!loaded) return { toolCall: { name: 'Skill', input: { skill: 'fetch-data' } } }
  return { text: /Say (.+)/.exec(loaded.content)?.[1] ?? 'Nothing' }
}

async function setUp(files: Record<string, string>, answer = obey) {
  const { env, requests } = await startModel(answer)
  const core = startCore(new Home(), {
    ANTHROPIC_BASE_URL: env.ANTHROPIC_BASE_URL,
    ANTHROPIC_API_KEY: env.ANTHROPIC_API_KEY,
  })
  const { home, context } = core
  for (const [path, text] of Object.entries({ 'SKILL.md': entry('Say CSV'), ...files }))
    home.write(`source/fetch-data/${path}`, text)
  await core.act('skills.add', { source: home.path('source'), skills: ['fetch-data'] })
  const subject = await subjectOf(context, 'fetch-data')
  const regress = (text: string, usd = 5, options = {}) =>
    regressCandidate(context, subject, text, { ...OPTIONS, ...options }, new Budget(usd))
  const addReport = async (cases?: string) => {
    home.skill('source/report', 'Run the `fetch-data` skill first, then read its CSV output.')
    if (cases) home.write('source/report/evals/evals.json', cases)
    await core.act('skills.add', { source: home.path('source'), skills: ['report'] })
  }
  return { ...core, requests, subject, regress, addReport }
}

test('a case keeps its side as others come and go, and both kinds are always held out', () => {
  const { visible, heldOut } = splitCases(TRIGGERS)
  expect(Math.min(visible.length, heldOut.length)).toBeGreaterThan(5)
  expect(splitCases(TRIGGERS.toReversed()).heldOut).toEqual(heldOut.toReversed())
  for (let count = 1; count < TRIGGERS.length; count++)
    expect(visible).toEqual(expect.arrayContaining(splitCases(TRIGGERS.slice(0, count)).visible))
  expect(new Set(splitCases(visible).heldOut.map(({ shouldTrigger }) => shouldTrigger)).size).toBe(2)
})

test('the optimiser learns only from visible prompts, and only the others judge its candidate', async () => {
  const { context, subject, regress, requests } = await setUp(TRIGGER_FILE)
  const asked = () => new Set(requests.splice(0).map(({ prompt }) => JSON.parse(prompt).request))
  const { triggerMisses } = await visibleEvidence(context, subject, OPTIONS, new Budget(5))
  expect(new Set(triggerMisses.map(({ query }) => query.split(' ')[0]))).toEqual(new Set(['quotes']))
  const visible = asked()

  const plan = await planRegression(context, subject, OPTIONS)
  const wider = await regress(entry('Say CSV', 'Use for prices and quotes.'))
  expect(wider).toMatchObject({ verdict: 'pass', comparisons: [{ layer: 'trigger' }] })
  expect(wider.gain?.mean).toBeGreaterThan(0)
  expect(requests).toHaveLength(plan.modelCalls)
  const heldOut = asked()
  expect([visible.intersection(heldOut).size, visible.size + heldOut.size]).toEqual([0, TRIGGERS.length])

  expect(await regress(entry('Say TSV'))).toMatchObject({
    verdict: 'untested',
    notices: [{ code: 'regress.sameListing' }],
  })
  expect(requests).toEqual([])
  expect((await regress(entry('Say CSV', 'Use for prices, quotes and weather.'))).verdict).toBe('fail')
  expect((await regress(entry('Say CSV', `${DESCRIPTION}\ndisable-model-invocation: true`))).verdict).toBe(
    'fail',
  )
})

test('only a lint error that is new fails L1, and then nothing is spent', async () => {
  const body = 'Say CSV\n\nSee [a](references/gone.md) and [the cases](evals/evals.json).'
  const { context, subject, regress, requests } = await setUp({
    'SKILL.md': entry(body),
    'evals/evals.json': evals('CSV'),
  })
  expect(await lintCandidate(context, subject, entry(`First.\n\n${body}`))).toMatchObject({
    verdict: 'untested',
    lint: [],
  })
  const broken = entry(`${body}\n\nSee [b](references/new.md).`)
  const failed = { verdict: 'fail', lint: [{ path: `${subject.path}/SKILL.md`, line: 10 }] }
  expect(await regress(broken)).toMatchObject(failed)
  expect(requests).toEqual([])

  const compare = (text: string) =>
    withCandidate(context, subject, text, ({ path }) =>
      compareVersions(context, subject, { current: subject.path, candidate: path }, OPTIONS, new Budget(5)),
    )
  expect(await compare(broken)).toMatchObject(failed)
  expect(await compare(entry(`First.\n\n${body}`))).toMatchObject({ verdict: 'pass', lint: [] })
})

test('a real gain opens the gate, one worse case fails, and neither leaves a trace on the live skill', async () => {
  const cases = evals('CSV', ...Array.from({ length: 6 }, () => 'header'))
  const { regress, home, call, list } = await setUp({ 'evals/evals.json': cases })
  const before = await list()
  const better = await regress(entry('Say CSV with a header'))
  expect(better).toMatchObject({ verdict: 'pass', gain: { mean: 6 / 7, cases: 7, clear: true } })
  expect(opensGate(better)).toBe(true)

  const mixed = await regress(entry('Say JSON with a header'))
  expect([mixed.verdict, opensGate(mixed)]).toEqual(['fail', false])
  expect(mixed.comparisons[0].cases.filter(({ worse }) => worse)).toMatchObject([
    { case: '1', current: 1, candidate: 0 },
  ])

  expect(await call('tests.history', { target: 'fetch-data' })).toEqual([])
  expect(await list()).toEqual(before)
  expect(home.read(`${LIBRARY}/fetch-data/SKILL.md`)).toBe(entry('Say CSV'))
  expect(readdirSync(home.path('.skills-manager/state/candidates'))).toEqual([])
})

test('the copy has no cases or secrets in it, and goes even if the work fails', async () => {
  const { context, subject } = await setUp({
    'evals/evals.json': evals('CSV'),
    '.env': 'A=1',
    'references/a.md': 'A',
  })
  let folder = ''
  const work = withCandidate(context, subject, entry('New'), ({ path, skill }) => {
    folder = path
    expect([skill, readdirSync(path).sort()]).toEqual([undefined, ['SKILL.md', 'references']])
    return Promise.reject(new Error('Stop'))
  })
  await expect(work).rejects.toThrow('Stop')
  expect(existsSync(folder)).toBe(false)
})

test('a case made from a card can show a regression, and never a gain', async () => {
  const { regress, act, call, home } = await setUp({})
  await act('cards.add', { id: 'fetch-data', card: CARD })
  const [{ slug }] = await call('cards.list', { id: 'fetch-data' })
  await act('cards.toCase', { id: 'fetch-data', slug })
  const file = `${LIBRARY}/fetch-data/evals/evals.json`
  const [made] = JSON.parse(home.read(file)).evals
  const expecting = (outputMatches: string) => {
    home.write(
      file,
      JSON.stringify([{ ...made, assertions: [], expectations: [], checks: { outputMatches } }]),
    )
    return regress(entry('Say JSON'))
  }
  expect(await expecting('JSON')).toMatchObject({ verdict: 'pass', gain: null })
  expect(await expecting('CSV')).toMatchObject({ verdict: 'fail' })
})

test("a changed output format fails the dependent's cases, and so does removal", async () => {
  const { regress, addReport, context, subject, requests } = await setUp({
    'evals/evals.json': evals('SON|CSV'),
  })
  await addReport(evals('CSV'))
  const broken = {
    layer: 'dependent',
    skill: 'report',
    verdict: 'fail',
    cases: [{ current: 1, candidate: 0 }],
  }
  expect(await regress(entry('Say JSON'))).toMatchObject({
    verdict: 'fail',
    comparisons: [{ verdict: 'pass' }, broken],
  })
  expect(requests.at(-1)?.system).toMatch(/- report: .*\n- fetch-data: /)
  expect((await regress(entry('Say CSV, please'))).verdict).toBe('pass')
  const removal = { current: subject.path, candidate: null }
  const revising = await planRegression(context, subject, OPTIONS)
  const removing = await planRegression(context, subject, { ...OPTIONS, removal: true })
  expect(removing.modelCalls).toBe(revising.modelCalls / 2)
  expect(codesOf(removing.notices)).toContain('regress.moreRuns')
  expect(await compareVersions(context, subject, removal, OPTIONS, new Budget(5))).toMatchObject({
    comparisons: [broken],
  })
})

test('a changed contract keeps the gate shut while a dependent has no cases', async () => {
  const withOutput = (say: string, format: string) => entry(`Say ${say}\n\n## Output format\n\n${format}`)
  const { regress, addReport } = await setUp({
    'SKILL.md': withOutput('little', 'A CSV file with the columns `date` and `price`.'),
    'evals/evals.json': evals(...Array.from({ length: 6 }, () => 'more')),
  })
  await addReport()
  const changed = await regress(withOutput('more', 'A JSON list with the keys `day` and `cost`.'))
  expect([changed.verdict, changed.gain?.clear, opensGate(changed)]).toEqual(['pass', true, false])
  expect(codesOf(changed.notices)).toContain('regress.contractUntested')
})

test("third parties' cases, a dependent's too, wait until a person has seen them", async () => {
  const { regress, addReport, act, call, context, subject, requests } = await setUp({})
  await addReport()
  const { server, url, tamper } = startTeam()
  await act('sync.run', { remote: url, share: { all: true } })
  tamper(() => {
    for (const id of ['fetch-data', 'report'])
      server.write(`clone/skills/${id}/evals/evals.json`, evals('CSV'))
  })
  await act('sync.run', {})
  for (const item of await call('review.list', {}))
    if (item.kind === 'incoming') await act('incoming.accept', { key: item.key })
  expect(await regress(entry('Say CSV!'))).toMatchObject({
    verdict: 'error',
    notices: [{ code: 'behavior.unseen' }],
  })
  expect(requests).toEqual([])
  const { unseen } = await planRegression(context, subject, OPTIONS)
  expect(unseen?.cases).toHaveLength(2)
  expect((await regress(entry('Say CSV!'), 5, { seen: unseen?.digest })).verdict).toBe('pass')
})

test('a check script waits for consent, and then tells two versions apart', async () => {
  const { regress, context, subject } = await setUp({
    'evals/evals.json': JSON.stringify([{ prompt: 'Task', checks: { script: 'evals/check.py' } }]),
    'evals/check.py': 'import sys\nsys.exit(sys.stdin.read() != "CSV")\n',
  })
  expect((await regress(entry('Say JSON'))).notices).toMatchObject([{ code: 'behavior.unseenPowers' }])
  const { unseen } = await planRegression(context, subject, OPTIONS)
  expect((await regress(entry('Say JSON'), 5, { seen: unseen?.digest })).verdict).toBe('fail')
})

test('a fault is an error with its cause, one lost run shuts the gate, and only cancelling rejects', async () => {
  let faults = Infinity
  const files = { ...TRIGGER_FILE, 'evals/evals.json': evals(...Array.from({ length: 6 }, () => 'JSON')) }
  const { regress, context, subject } = await setUp(files, (request) =>
    faults-- > 0 ? { status: 400, text: 'Out of order' } : obey(request),
  )
  for (const text of [entry('Say JSON'), entry('Say JSON', 'Use for quotes.')]) {
    const regression = await regress(text)
    expect(regression).toMatchObject({ verdict: 'error', gain: null, comparisons: [{ verdict: 'error' }] })
    expect(JSON.stringify(regression.comparisons[0].error)).toContain('Out of order')
  }
  await expect(visibleEvidence(context, subject, OPTIONS, new Budget(5))).rejects.toThrow('Out of order')

  faults = 1
  const lossy = await regress(entry('Say JSON'))
  expect([lossy.verdict, lossy.gain?.clear, opensGate(lossy)]).toEqual(['pass', true, false])
  expect(await regress(entry('Say JSON'), 0.001)).toMatchObject({
    verdict: 'error',
    comparisons: [{ error: { code: 'benchmark.stoppedAtCap' } }],
  })

  const cancelled = { ...context, job: new Job({ signal: AbortSignal.abort() }) }
  await expect(
    regressCandidate(cancelled, subject, entry('Say JSON'), OPTIONS, new Budget(5)),
  ).rejects.toMatchObject({ said: { code: 'error.cancelled' } })
})
