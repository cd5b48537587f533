import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { CONFIDENT, DEFAULT_MIN_CONFIDENCE } from '#shared/model/agents.ts'
import { startCore } from '#support/core.ts'
import { refreshMatchIndex } from './refresh.ts'
import { searchSkills } from './search.ts'

async function startWith(descriptions: Record<string, string>) {
  const core = startCore()
  for (const [name, description] of Object.entries(descriptions))
    core.home.skill(`source/${name}`, 'Steps.', description)
  await core.act('skills.add', { source: core.home.path('source'), skills: Object.keys(descriptions) })
  await refreshMatchIndex(core.context)
  const search = (text: string, options = {}) =>
    searchSkills(core.context, text, { limit: 10, minConfidence: 0, ...options })
  const ids = (text: string, options = {}) => search(text, options).map(({ id }) => id)
  return { ...core, search, ids }
}

const SKILLS = {
  'pdf-forms': 'Fill in PDF forms. Not for spreadsheets. For slides, see deck-builder.',
  native: 'Profile C++ with TraceViewer.',
  managed: 'Profile C# services.',
  审查: '代码审查，处理合并请求。',
}

test.each([
  ['filling a form', ['pdf-forms']],
  ['ＰＤＦ', ['pdf-forms']],
  ['c++', ['native']],
  ['traceviewer', ['native']],
  ['trace viewer', ['native']],
  ['帮我看看这个请求', ['审查']],
  ['spreadsheets and slides', []],
  ['constructor __proto__', []],
  ['"pdf" OR NEAR(* -', ['pdf-forms']],
])('%s finds %j', async (text, expected) => {
  expect((await startWith(SKILLS)).ids(text)).toEqual(expected)
})

test('the words that counted are given as the request spelled them', async () => {
  const { search } = await startWith(SKILLS)
  expect(search('Filling PDFs tomorrow')[0].words).toEqual(['Filling', 'PDFs'])
  expect(search('帮我做代码审查')[0].words).toEqual(['代码审查'])
})

test('a very long prompt is matched by its two ends', async () => {
  const { ids } = await startWith(SKILLS)
  const paste = Array.from({ length: 60_000 }, (_, index) => `w${index}x`).join(' ')
  expect(ids(`fill the PDF ${paste} services ${paste} TraceViewer`).sort()).toEqual(['native', 'pdf-forms'])
})

test('any text gives confidences from 0 to 1 that fall with rank', async () => {
  const { search } = await startWith(SKILLS)
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('pdf', 'profile', 'steps', 'C#', '审查'),
  )
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const confidences = search(pieces.join(' ')).map(({ confidence }) => confidence)
      expect(confidences.every((each) => each >= 0 && each <= 1)).toBe(true)
      expect(confidences).toEqual(confidences.toSorted((a, b) => b - a))
    }),
  )
})

test('leaving out the best skill does not raise the confidence of the next', async () => {
  const { search } = await startWith(SKILLS)
  const [best, next] = search('profile my C# services')
  expect(search('profile my C# services', { limit: 1, accept: ({ id }) => id !== best.id })).toEqual([next])
  expect(next.confidence).toBeLessThan(DEFAULT_MIN_CONFIDENCE)
})

test('the score breaks a near tie, and no more', async () => {
  const { ids, search, context } = await startWith({
    alpha: 'Rotate Postgres credentials.',
    beta: 'Rotate Postgres credentials safely.',
    gamma: 'Rotate images.',
  })
  const favour = (id: string) => context.db.run('UPDATE sm_skills SET score = (id = ?)', id)
  favour('gamma')
  expect(ids('rotate the Postgres credentials')).toEqual(['alpha', 'beta', 'gamma'])
  favour('beta')
  expect(ids('rotate the Postgres credentials', { limit: 1 })).toEqual(['beta'])
  for (const { confidence } of search('rotate the Postgres credentials', { limit: 2 })) {
    expect(confidence).toBeGreaterThan(DEFAULT_MIN_CONFIDENCE)
    expect(confidence).toBeLessThan(CONFIDENT)
  }
})

test('two versions of one skill do not lower each other', async () => {
  const { home, act, call } = await startWith(SKILLS)
  await act('skills.add', { source: home.skill('other/pdf-forms', 'Other steps.', 'Fill in PDF forms.') })
  expect(
    await call('agents.match', { text: 'fill in this PDF form', minConfidence: CONFIDENT }),
  ).toHaveLength(2)
})

test("a project's skill is matched only inside that project", async () => {
  const { home, call, context } = await startWith(SKILLS)
  context.db.run("UPDATE sm_skills SET project = ? WHERE id = 'pdf-forms'", home.mkdir('shop'))
  const matchIn = (cwd?: string) => call('agents.match', { text: 'fill in this PDF form', cwd })
  expect(await matchIn(home.mkdir('shop/src'))).toMatchObject([{ id: 'pdf-forms' }])
  expect(await matchIn(home.mkdir('shop-two'))).toEqual([])
  expect(await matchIn()).toEqual([])
})

test('a subject is not taken for the everyday word that has its stem', async () => {
  const { ids } = await startWith({
    audit: 'Make a page accessible.',
    grants: 'Give an author access to a conversation.',
  })
  expect([ids('accessibility'), ids('authorization'), ids('conversion')]).toEqual([['audit'], [], []])
})
