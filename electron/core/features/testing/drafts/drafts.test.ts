import { expect, test } from 'vitest'
import { codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startModel } from '#support/models.ts'

const MODEL = 'claude-haiku-4-5'
const [TRIGGERS, EVALS] = ['evals/trigger_cases.json', 'evals/evals.json']
const PROPOSAL = {
  shouldTrigger: ['join these scans', 'Rotate  page 2', ' '],
  shouldNotTrigger: ['fill in my tax form', 'join these scans'],
  behavior: [{ prompt: 'Merge a and b', expectedOutput: 'One file', assertions: ['It keeps the order'] }],
}

function repository(env = {}) {
  const world = startCore(new Home(), env)
  const target = world.home.skill(
    'repo/pdf',
    'Always keep the page order.',
    'Merge PDF files and fill in forms.',
  )
  world.home.skill('repo/taxes', 'Steps.', 'Fill in tax forms.')
  return { ...world, target }
}

test('a model drafts new cases beside the old ones, and saving them can be undone', async () => {
  const model = await startModel(() => PROPOSAL)
  const { act, call, home, target } = repository(model.env)
  home.write('repo/pdf/tests/trigger_cases.yaml', 'cases:\n  - { prompt: rotate page 2, expect: trigger }\n')
  const old = {
    skill_name: 'pdf',
    note: 'mine',
    evals: [{ id: 7, prompt: 'Split it', expectations: ['Two files'] }],
  }
  home.write(`repo/pdf/${EVALS}`, `\uFEFF${JSON.stringify(old, null, '\t').replaceAll('\n', '\r\n')}`)
  const before = home.tree('repo')

  const { files } = await call('tests.draft', { target, model: MODEL })
  expect(home.tree('repo')).toEqual(before)
  expect(JSON.parse(model.requests[0].prompt)).toMatchObject({
    skill: { instructions: expect.stringContaining('page order') },
    competitors: [{ name: 'taxes' }],
    existingPrompts: ['rotate page 2', 'Split it'],
  })

  await act('tests.saveDrafts', { target, files })
  expect(await call('tests.cases', { target })).toMatchObject({
    problems: [],
    trigger: [
      { query: 'join these scans', shouldTrigger: true },
      { query: 'fill in my tax form', shouldTrigger: false },
      { query: 'rotate page 2' },
    ],
    behavior: [{ id: '7' }, { id: '8', prompt: 'Merge a and b', assertions: ['It keeps the order'] }],
  })
  expect(home.read(`repo/pdf/${EVALS}`)).toMatch(/^\uFEFF\{\r\n\t"skill_name": "pdf",\r\n\t"note": "mine"/)
  await expect(call('tests.draft', { target, model: MODEL })).rejects.toMatchObject(
    refusal('drafts.nothingNew'),
  )

  await act('log.undo')
  expect(home.tree('repo')).toEqual(before)
})

test('a fault of the model is not covered up with outlines', async () => {
  const model = await startModel(() => ({ status: 401 }))
  const { call, target } = repository(model.env)
  await expect(call('tests.draft', { target, model: MODEL })).rejects.toMatchObject({ name: 'Refusal' })
})

test('outlines are no cases until they are filled in', async () => {
  const { act, call, home, target } = repository()
  const { files, model } = await call('tests.draft', { target })
  expect(model).toBeNull()
  expect(files[0].text).toContain('a near miss that taxes should get')
  await act('tests.saveDrafts', { target, files })
  expect(await call('tests.cases', { target })).toEqual({
    trigger: [],
    behavior: [],
    problems: [],
    notices: [],
  })
  await expect(call('tests.trigger', { target })).rejects.toMatchObject(refusal('trigger.onlyOutlines'))
  await expect(call('tests.draft', { target })).rejects.toMatchObject(refusal('drafts.outlinedAlready'))

  home.write(`repo/pdf/${TRIGGERS}`, files[0].text.replace(/TODO[^"]*/, 'merge these PDF files'))
  const run = await call('tests.trigger', { target })
  expect(run.results).toMatchObject([{ query: 'merge these PDF files', verdict: 'pass' }])
  expect(codesOf(run.notices)).toContain('trigger.outlinesLeftOut')

  const { outlines } = JSON.parse(files[1].text)
  home.write(
    `repo/pdf/${EVALS}`,
    JSON.stringify({ evals: [{ ...outlines[0], prompt: 'Merge them' }, outlines[1]] }),
  )
  const { behavior, problems } = await call('tests.cases', { target })
  expect(behavior).toMatchObject([{ prompt: 'Merge them', assertions: [] }])
  expect(codesOf(problems)).toEqual(['behavior.badCase'])
})

test.each([
  [
    'a case was added',
    '{"skill_name": "pdf", "evals": [{"id": 1, "prompt": "a"}, {"id": 2, "prompt": "b"}]}',
  ],
  ['a case was edited', '{"skill_name": "pdf", "evals": [{"id": 1, "prompt": "a, better"}]}'],
  ['a field was added', '{"skill_name": "pdf", "note": "mine", "evals": [{"id": 1, "prompt": "a"}]}'],
])('a draft saves nothing if %s since', async (_, edited) => {
  const { call, home, target } = repository()
  home.write(`repo/pdf/${EVALS}`, '{"skill_name": "pdf", "evals": [{"id": 1, "prompt": "a"}]}')
  const { files } = await call('tests.draft', { target })
  home.write(`repo/pdf/${EVALS}`, edited)
  const before = home.tree('repo')
  await expect(call('tests.saveDrafts', { target, files })).rejects.toMatchObject(refusal('drafts.stale'))
  expect(home.tree('repo')).toEqual(before)
})

test('a broken file is neither drafted over nor saved over', async () => {
  const { call, home, target } = repository()
  const { files } = await call('tests.draft', { target })
  home.write(`repo/pdf/${EVALS}`, '{"evals": [{"prompt": "half writ')
  await expect(call('tests.draft', { target })).rejects.toMatchObject(refusal('trigger.unreadable'))
  await expect(call('tests.saveDrafts', { target, files })).rejects.toMatchObject(
    refusal('trigger.unreadable'),
  )
})

test('only case files inside the skill are written', async () => {
  const { call, home, target } = repository()
  const save = (path: string, text = '[]') => call('tests.saveDrafts', { target, files: [{ path, text }] })
  for (const path of ['SKILL.md', 'evals/run.sh', `../taxes/${EVALS}`, home.path(EVALS)])
    await expect(save(path)).rejects.toMatchObject(refusal('drafts.notACaseFile'))
  await expect(save(TRIGGERS, '[{"query": "a"}]')).rejects.toMatchObject(refusal('trigger.noExpectation'))
  home.link('repo/pdf/evals', home.mkdir('elsewhere'))
  await expect(save(EVALS)).rejects.toMatchObject(refusal('drafts.link'))
  expect(home.list('elsewhere')).toEqual([])
})

test('saving makes an iteration of a library skill, and leaves a found skill where it is', async () => {
  const { act, addSkills, call, home, list } = startCore()
  await addSkills('deploy')
  home.skill('.claude/skills/review')
  await list()
  for (const target of ['deploy', 'review'])
    await act('tests.saveDrafts', { target, files: (await call('tests.draft', { target })).files })
  expect(home.list(`${LIBRARY}/deploy/evals`)).toEqual(['evals.json', 'trigger_cases.json'])
  expect(home.list('.claude/skills/review/evals')).toEqual(['evals.json', 'trigger_cases.json'])
  expect(await call('history.list', { id: 'deploy' })).toHaveLength(2)
})

test('the cost of a draft is estimated without a call, and grows with the skill', async () => {
  const model = await startModel(() => PROPOSAL)
  const { call, home, target } = repository(model.env)
  const plan = () => call('tests.plan', { target, model: MODEL, layer: 'draft', maxCostUsd: 0.5 })
  const short = await plan()
  expect(short).toMatchObject({ model: MODEL, modelCalls: 1, maxCostUsd: 0.5 })
  home.skill('repo/pdf', 'Keep the page order. '.repeat(500))
  expect((await plan()).estimatedUsd).toBeGreaterThan(short.estimatedUsd ?? Infinity)
  expect(model.requests).toEqual([])
  expect(await call('tests.plan', { target, layer: 'draft' })).toMatchObject({
    modelCalls: 0,
    estimatedUsd: 0,
  })
})
