import { describe, expect, test } from 'vitest'
import { runOutcomes } from '#shared/test-outcomes.ts'
import { codesOf, refusal, startCore } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'
import { startModel } from '#support/models.ts'
import { runsOf } from '../common/runs.ts'
import { subjectOf } from '../common/subject.ts'
import { readTriggerCases } from './cases.ts'

const MODEL = 'claude-haiku-4-5'
const PDF = 'Merge, split and rotate PDF files, and fill in PDF forms.'
const SHEETS = 'Build Excel spreadsheets with formulas, pivot tables and charts.'

const casesJson = (should: string[], shouldNot: string[] = []) =>
  JSON.stringify([
    ...should.map((query) => ({ query, should_trigger: true })),
    ...shouldNot.map((query) => ({ query, should_trigger: false })),
  ])

function repository(should: string[], shouldNot: string[] = [], env = {}) {
  const world = startCore(new Home(), env)
  const target = world.home.skill('repo/pdf', 'Steps.', PDF)
  world.home.skill('repo/sheets', 'Steps.', SHEETS)
  world.home.write('repo/pdf/evals/trigger_cases.json', casesJson(should, shouldNot))
  return { ...world, target }
}

const shown = ({ prompt }: { prompt: string }): { skills: { name: string }[]; request: string } =>
  JSON.parse(prompt)
const namesIn = (request: { prompt: string }) => shown(request).skills.map(({ name }) => name)

describe('reading cases', () => {
  async function read(files: Record<string, string | Uint8Array>) {
    const { home, context } = startCore()
    const folder = home.skill('pdf')
    for (const [path, content] of Object.entries(files)) home.write(`pdf/${path}`, content)
    return readTriggerCases(await subjectOf(context, folder))
  }
  const json = casesJson(['合并 PDF'], ['tea'])
  const yaml = 'cases:\n  - prompt: 合并 PDF\n    expect: trigger\n  - prompt: tea\n    expect: no-trigger\n'

  test.each([
    ['evals/trigger_cases.json', `\uFEFF${json}`],
    ['tests/any-name.json', json],
    ['evals/trigger.yaml', yaml.replaceAll('\n', '\r')],
    ['evals/triggers.json', json.replace('false', '"False"')],
    ['evals/triggers.yaml', yaml.replace('no-trigger', 'No_Trigger').replace('tea', 'tea # a near miss')],
    ['tests/triggers.yaml', yaml.replace('no-trigger', 'no').replace('trigger', 'yes').replace('cases:', '')],
    ['tests/trigger_eval.yaml', yaml.replace('cases', 'trigger_eval').replace('expect', 'should_trigger')],
    ['evals/eval_set.json', Buffer.from(`\uFEFF${json}`, 'utf16le')],
    ['evals/trigger_cases.yaml', yaml.replaceAll('\n', '\r\n')],
    ['tests/trigger_cases.yml', `trigger_eval:\n${yaml.replaceAll(/^(?=.)/gm, '  ')}`],
  ])('%s', async (path, content) => {
    expect(await read({ [path]: content })).toMatchObject({
      problems: [],
      cases: [
        { query: '合并 PDF', shouldTrigger: true },
        { query: 'tea', shouldTrigger: false },
      ],
    })
  })

  test('passes over other files, and counts a repeated prompt once', async () => {
    const { cases, problems } = await read({
      'evals/a.json': json,
      'tests/trigger_cases.yaml': yaml,
      'evals/evals.json': '{"evals": []}',
      'evals/results.json': `{"results": ${json}}`,
      'tests/trigger_payload.json': '{ broken',
    })
    expect([cases.length, problems]).toEqual([2, []])
  })

  test.each([
    ['evals/mine.json', json.slice(0, -1), 'trigger.unreadable'],
    ['evals/trigger_cases.yaml', 'cases: [', 'trigger.unreadable'],
    ['evals/trigger_cases.yaml', '', 'trigger.badShape'],
    ['evals/trigger_cases.yaml', yaml.replace('no-trigger', 'maybe'), 'trigger.noExpectation'],
    ['evals/trigger_cases.yaml', yaml.replace('tea', 'fix bug #12'), 'trigger.needsQuotes'],
    ['evals/trigger_cases.yaml', yaml.replace('tea', 'error: no tea'), 'trigger.needsQuotes'],
    [
      'evals/triggers.json',
      '[{"query": "a", "should_trigger": true, "expect": "no"}]',
      'trigger.noExpectation',
    ],
    ['evals/triggers.json', '[null]', 'trigger.noPrompt'],
    ['evals/triggers.json', casesJson(['Tea'], ['tea ']), 'trigger.contradiction'],
  ])('names the fault in %s: %s', async (path, content, code) => {
    const { problems } = await read({ [path]: content })
    expect(problems).toMatchObject([{ code, params: { path: expect.stringContaining(path) } }])
  })
})

describe('without a model', () => {
  test('routes a plain folder among its siblings, and names the thief of a miss', async () => {
    const { call, context, home, target } = repository(
      ['merge these two PDF files', 'put these numbers in Excel spreadsheets with formulas'],
      ['split this PDF', 'what is the capital of Peru'],
    )
    const run = await call('tests.trigger', { target })
    expect(run.results.map(({ verdict, chosen }) => [verdict, chosen])).toEqual([
      ['pass', 'pdf'],
      ['fail', 'sheets'],
      ['fail', 'pdf'],
      ['pass', null],
    ])
    expect(run).toMatchObject({ verdict: 'fail', model: null, competitors: 1, precision: 0.5, recall: 0.5 })
    expect(codesOf(run.notices)).toEqual(['trigger.offline', 'trigger.fewCases'])
    expect(runsOf(context, await subjectOf(context, target))).toEqual([run])
    expect(home.list('.skills-manager/state').filter((name) => name.startsWith('trigger'))).toEqual([])
    expect((await call('tests.trigger', { target, threshold: 0.5 })).verdict).toBe('pass')
  })

  test('a paraphrase and a near miss are inconclusive, and neither a pass nor a failure', async () => {
    const { call, target } = repository(
      ['merge these two PDF files', 'join my three scans into one document', '把这两份文件合在一起'],
      ['fill in the passwords of PDF forms I forgot', 'what is the capital of Peru'],
    )
    const run = await call('tests.trigger', { target })
    expect(run.results.map(({ verdict }) => verdict).join()).toBe(
      'pass,inconclusive,inconclusive,inconclusive,pass',
    )
    expect(run).toMatchObject({ verdict: 'inconclusive', falseNegatives: 0, falsePositives: 0 })
    expect(runOutcomes(run).facts[0]).toContain('recall at least 33%')
  })

  test('words that a description rules out, or that only a body in another script has, fail nothing', async () => {
    const { call, home } = startCore()
    const target = home.skill('repo/pdf', '合并文件', `${PDF} Do not use for scanned invoices.`)
    home.write('repo/pdf/evals/triggers.json', casesJson(['合并文件'], ['merge scanned PDF invoices']))
    expect((await call('tests.trigger', { target })).verdict).toBe('inconclusive')
  })

  test('routes a library skill in Chinese', async () => {
    const { act, call, home } = startCore()
    home.skill('source/代码审查', '步骤。', '审查合并请求中的代码，指出缺陷和安全漏洞。')
    home.skill('source/周报', '步骤。', '根据本周的提交记录撰写周报。')
    home.write(
      'source/代码审查/evals/triggers.json',
      casesJson(['帮我审查这个合并请求'], ['帮我撰写本周的周报']),
    )
    await act('skills.add', { source: home.path('source'), skills: home.list('source') })
    const run = await call('tests.trigger', { target: '代码审查' })
    expect(run).toMatchObject({
      verdict: 'pass',
      iteration: 1,
      results: [{ chosen: '代码审查' }, { chosen: '周报' }],
    })
  })

  test('a good body does not rescue a vague description', async () => {
    const { call, home } = startCore()
    const target = home.skill('repo/helper', PDF, 'Helps with things.')
    home.write('repo/helper/evals/triggers.json', casesJson(['merge and rotate these PDF files']))
    const run = await call('tests.trigger', { target })
    expect(run).toMatchObject({ verdict: 'fail', precision: null, recall: 0, falseNegatives: 1 })
    expect(codesOf(run.notices)).toContain('trigger.alone')
  })

  test('refuses to run without cases, or with a broken file among good ones', async () => {
    const { call, home, target } = repository([])
    await expect(call('tests.trigger', { target })).rejects.toMatchObject(refusal('trigger.noCases'))
    home.write('repo/pdf/evals/trigger_cases.json', casesJson(['merge PDF files']))
    home.write('repo/pdf/tests/trigger_cases.yaml', 'cases: 3')
    await expect(call('tests.trigger', { target })).rejects.toMatchObject(refusal('trigger.badShape'))
  })
})

describe('with a model', () => {
  test('each prompt is a fresh call, which is the same whichever skill is under test', async () => {
    const model = await startModel((request) => ({
      skill: shown(request).request.includes('PDF') ? 'PDF' : null,
    }))
    const [should, shouldNot] = ['PDF', 'tea'].map((word) => [1, 2, 3, 4, 5].map((n) => `${word} ${n}`))
    const { call, home, target } = repository(should, shouldNot, model.env)

    const plan = await call('tests.plan', { target, layer: 'trigger', model: MODEL })
    expect(plan).toMatchObject({ modelCalls: 10, notices: [] })
    expect(plan.estimatedUsd).toBeGreaterThan(0)
    await call('tests.trigger', { target, model: MODEL, offline: true })
    expect(model.requests).toEqual([])

    const run = await call('tests.trigger', { target, model: MODEL })
    expect(run).toMatchObject({ verdict: 'pass', precision: 1, recall: 1, notices: [] })
    expect(run.cost.usd).toBeGreaterThan(0)
    expect(new Set(model.requests.map((request) => namesIn(request).indexOf('pdf')))).toEqual(new Set([0, 1]))

    home.write('repo/sheets/evals/triggers.json', casesJson(should, shouldNot))
    const other = await call('tests.trigger', { target: home.path('repo/sheets'), model: MODEL })
    expect(other.results[0]).toMatchObject({ verdict: 'fail', chosen: 'pdf' })
    const sent = model.requests.map(({ system, prompt }) => [system, prompt])
    expect(sent.slice(10)).toEqual(sent.slice(0, 10))
  })

  test('shows the nearest skills of a large library, but no copy and no manual-only skill', async () => {
    const model = await startModel(() => ({ skill: null }))
    const { act, call, home, target } = repository(['transcribe this podcast'], [], model.env)
    for (let n = 0; n < 30; n++) home.skill(`source/filler-${n}`)
    home.skill('source/pdf', 'Steps.', 'An older description of PDF work.')
    home.skill('source/renamed', 'Steps.', PDF)
    home.skill('source/zz-forms', 'Steps.', 'Fill in tax forms.')
    home.skill('source/zz-audio', 'Steps.', 'Transcribe a podcast.')
    home.write(
      'source/manual/SKILL.md',
      skillText('manual', 'Steps.', 'Split a PDF.\ndisable-model-invocation: true'),
    )
    await act('skills.add', { source: home.path('source'), skills: home.list('source') })

    expect((await call('tests.trigger', { target, model: MODEL })).competitors).toBe(20)
    const names = namesIn(model.requests[0])
    expect(names).toHaveLength(21)
    expect(names.filter((name) => !name.startsWith('filler')).sort()).toEqual([
      'pdf',
      'sheets',
      'zz-audio',
      'zz-forms',
    ])
  })

  test('a fault of the model is an error, and counts neither way', async () => {
    const replies = [{ skill: 'pdf' }, { skill: 'invented' }, { status: 401 }, { status: 401 }]
    const model = await startModel(() => replies.shift())
    const { call, target } = repository(['a', 'b', 'c'], ['d', 'e'], model.env)
    const run = await call('tests.trigger', { target, model: MODEL })
    expect(run).toMatchObject({ verdict: 'error', recall: 1, falseNegatives: 0, falsePositives: 0 })
    expect(run.results.map(({ verdict }) => verdict)).toEqual(['pass', 'error', 'error', 'error', 'error'])
    expect(runOutcomes(run).facts[0]).toContain('on 1 of 5 prompts')
    expect([run.results[1].error?.code, run.results[4].error?.code]).toEqual([
      'trigger.unknownChoice',
      'trigger.notAsked',
    ])
    expect(model.requests).toHaveLength(4)
  })

  test('stops asking at the cost cap', async () => {
    const model = await startModel(() => ({ skill: 'pdf' }))
    const { call, target } = repository(['a', 'b', 'c'], [], model.env)
    const run = await call('tests.trigger', { target, model: MODEL, maxCostUsd: 1e-9 })
    expect([run.verdict, run.results[2].error?.code, model.requests.length]).toEqual([
      'error',
      'error.costCap',
      1,
    ])
  })

  test('a cancelled run is not kept', async () => {
    const cancel = new AbortController()
    const model = await startModel(() => (cancel.abort(), { skill: 'pdf' }))
    const { call, target } = repository(['a', 'b'], [], model.env)
    const running = call('tests.trigger', { target, model: MODEL }, { signal: cancel.signal })
    await expect(running).rejects.toMatchObject(refusal('error.cancelled'))
    expect(await call('tests.history', { target })).toEqual([])
  })
})
