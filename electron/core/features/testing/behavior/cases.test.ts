import { expect, test } from 'vitest'
import { describe } from '#shared/messages.ts'
import { LIBRARY, refusal, startCore } from '#support/core.ts'
import { Home, skillText } from '#support/home.ts'
import { startModel } from '#support/models.ts'
import { Upstream } from '#support/upstream.ts'
import { readBehaviorCases } from './cases.ts'

function read(files: Record<string, string | Uint8Array>, home = new Home()) {
  const path = home.skill('notes')
  for (const [file, content] of Object.entries(files)) home.write(`notes/${file}`, content)
  const { cases, problems } = readBehaviorCases({ path })
  return { cases, problems: problems.map((said) => describe(said)) }
}

test('both formats load, however they were saved', () => {
  const evals = [
    { id: 7, prompt: 'One', expected_output: 'A list', assertions: ['a'], files: ['.\\evals\\in.csv'] },
    { prompt: 'Two', expectations: [{ text: 'b' }], name: 'from another tool' },
    { query: 'A trigger case', should_trigger: true },
  ]
  const { cases, problems } = read({
    'evals/evals.json': `\uFEFF${JSON.stringify({ evals })}`,
    'evals/in.csv': 'a,b',
    'tests/behavior/三.yml': Buffer.from(
      '\uFEFFprompt: |\r\n  Three\r\n  lines\r\nchecks:\r\n  skillUsed: true\r\n',
      'utf16le',
    ),
    'tests/behavior/._三.yml': '\0\0',
  })
  expect(problems).toEqual([])
  expect(cases).toMatchObject([
    { id: '7', expectedOutput: 'A list', assertions: ['a'], files: ['evals/in.csv'] },
    { id: '2', expectedOutput: null, assertions: ['b'] },
    { id: '三', prompt: 'Three\nlines', checks: { skillUsed: true } },
  ])
})

test('comments in a case stay comments', () => {
  const text = 'prompt: "See #12" #why\nassertions:\n  - Is short # why\nchecks:\n  maxSeconds: 9 #why\n'
  expect(read({ 'tests/behavior/a.yaml': text })).toMatchObject({
    cases: [{ prompt: 'See #12', assertions: ['Is short'], checks: { maxSeconds: 9 } }],
    problems: [],
  })
})

test.each([
  ['prompt: [', 'line 1'],
  ['', 'expected object'],
  ['prompt: " "', 'prompt'],
  ['prompt: a\nchecks: { outputMatch: x }', 'outputMatch'],
  ['prompt: Review PR #12', 'Line 1 of'],
  ['prompt: Fix this: it hangs', 'Put the text in quotes'],
  ['prompt: a\nexpected_output: Closes #12', 'Line 2 of'],
  ['prompt: a\nassertions:\n  - Starts with ## Fixed', 'Line 3 of'],
  ['prompt: a\nassertions:\n  - Ends with: Done', 'put it in quotes'],
  ['prompt: a\nchecks:\n  outputMatches: closes #12', 'Line 3 of'],
  ['prompt: a\nchecks:\n  files:\n    a.css: color #fff', 'Line 4 of'],
  ['prompt: a\nskillUsed: true', 'belongs under "checks"'],
  ['prompt: a\nchecks: { outputMatches: "(" }', 'checks.outputMatches: Invalid regular expression'],
  ['prompt: a\nchecks: { files: { a/../../b: x } }', 'stays inside'],
  ['prompt: a\nchecks: { files: { "C:\\\\b": x } }', 'stays inside'],
  ['prompt: a\nfiles: [../secret.txt]', 'stays inside'],
  ['prompt: a\nfiles: [/secret.txt]', 'stays inside'],
  ['prompt: a\nfiles: [out.txt]', 'leads out of the skill'],
  ['prompt: a\nfiles: [.claude/settings.json]', "agent's own set-up"],
  ['prompt: a\nfiles: [gone.txt]', 'no file gone.txt'],
  ['prompt: a\nid: A', 'already has this id'],
])('%j is a problem that names its file', (text, cause) => {
  const home = new Home()
  home.link('notes/out.txt', home.write('secret.txt', 'mine'))
  const { cases, problems } = read(
    { 'tests/behavior/a.yaml': 'prompt: fine', 'tests/behavior/bad.yaml': text },
    home,
  )
  expect(cases.map(({ id }) => id)).toEqual(['a'])
  expect(problems).toEqual([expect.stringContaining(cause)])
  expect(problems[0]).toContain('bad.yaml')
})

test("a third party's cases are shown before they run, and again when they or their files change", async () => {
  const { env, requests } = await startModel(() => ({ text: 'ok' }))
  const { home, act, call } = startCore(new Home(), env)
  const testCase = 'prompt: Go\nchecks: { outputMatches: ok }\n'
  const { url } = new Upstream(home, {
    'notes/SKILL.md': skillText('notes'),
    'notes/in.txt': 'one',
    'notes/tests/behavior/a.yaml': testCase,
    'notes/tests/behavior/b.yaml': `${testCase}files: [in.txt]`,
  })
  await act('skills.add', { source: url, skills: ['notes'] })
  const options = { target: 'notes', simulated: true, model: 'claude-haiku-4-5' }
  const unseen = async () => (await call('tests.plan', { ...options, layer: 'behavior' })).unseen

  await expect(call('tests.behavior', options)).rejects.toMatchObject(refusal('behavior.unseen'))
  expect(requests).toEqual([])
  const first = await unseen()
  expect(first?.cases.map(({ id }) => id)).toEqual(['a', 'b'])
  expect((await call('tests.behavior', { ...options, seen: first?.digest })).results).toMatchObject([
    { verdict: 'pass' },
    { verdict: 'pass' },
  ])
  expect(await unseen()).toBeNull()

  home.write(`${LIBRARY}/notes/in.txt`, 'two')
  expect((await unseen())?.cases.map(({ id }) => id)).toEqual(['b'])
  await expect(call('tests.behavior', { ...options, seen: first?.digest })).rejects.toMatchObject(
    refusal('behavior.unseen'),
  )
})
