import { describe, expect, test } from 'vitest'
import { EventRecorder } from '#core/services/usage/events.ts'
import { LIBRARY, NOW, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const TARGETS = ['pdf', 'test', 'review', 'fetch-prices', 'code-review', '数据获取', '审查']

/** Each text, and the edges that a skill of that text has. */
const TEXTS: [body: string, edges: string[]][] = [
  ['Use the pdf skill to read it.', ['calls pdf']],
  ['When done, run /review.', ['calls review']],
  ['Call Skill("test") twice.', ['calls test']],
  ['Read [this](../pdf/SKILL.md).', ['calls pdf']],
  ['```sh\npython ../fetch-prices/scripts/get.py\n```', ['calls fetch-prices']],
  ['Run fetch-prices to get the rows.', ['calls fetch-prices']],
  ['Chart the output of `fetch-prices`.', ['calls fetch-prices']],
  ['**REQUIRED SUB-SKILL:** team:code-review', ['calls code-review']],
  ['Do not use the `pdf` skill here.', ['names pdf']],
  ['## Related skills\n\n- **review**: afterwards\n\n## Steps\n\n- **test**: always', ['names review']],
  ['For diffs, see code-review. For scans, see pdf.', ['names code-review', 'names pdf']],
  ['先调用数据获取技能，再写报告。', ['calls 数据获取']],
  ['先调用数据获取，再写报告。', ['calls 数据获取']],
  ['使用「审查」技能。', ['calls 审查']],
  ['使用 pdf 技能读取。', ['calls pdf']],
  ['## 相关技能\n\n- 数据获取：取行情', ['names 数据获取']],
  ['Review the PDF, then test it. A review takes skill. See test results.', []],
  ['Run `test`, or `npm run build:test`. Set the format to `pdf`, or **review** it.', []],
  ['Save out.pdf in docs/review/ and tests/test/. Call the /review endpoint.', []],
  ['Good code-review habits and review skills help. Keep .github/code-review.md short.', []],
  ['```js\nimport pdf from "pdf"\napp.get("/review", test)\n```', []],
  ['It requires review skill.\n\n```js\nimport a from "../test/a"\n```\n\n@审查', []],
  ['Use Task with subagent_type: `code-review`.', []],
  ['数据获取之后要审查。这需要安全审查技能。', []],
]

async function libraryOf(skills: Record<string, string | undefined>) {
  const started = startCore()
  for (const [path, body] of Object.entries(skills)) {
    if (body?.startsWith('---')) started.home.write(`source/${path}/SKILL.md`, body)
    else started.home.skill(`source/${path}`, body)
  }
  await started.act('skills.add', { source: started.home.path('source') })
  const edgesFrom = async (id: string) =>
    (await started.call('graph.get', {})).edges
      .filter(({ from, kind }) => from === id && kind !== 'competes')
      .map(({ kind, to }) => `${kind} ${to}`)
      .sort()
  return { ...started, edgesFrom }
}

const plain = (names: string[]) => Object.fromEntries(names.map((name) => [name, undefined]))

test('a name counts where the text treats it as a skill, and not as an everyday word', async () => {
  const bodies = Object.fromEntries(TEXTS.map(([body], index) => [`s${index}`, body]))
  const { edgesFrom } = await libraryOf({ ...plain(TARGETS), ...bodies })
  for (const [index, [body, edges]] of TEXTS.entries())
    expect.soft(await edgesFrom(`s${index}`), body).toEqual(edges)
})

test('front matter declares skills, but not the programs that it requires', async () => {
  const declaring = (fields: string) =>
    `---\nname: x\ndescription: Note: not strict YAML\n${fields}\n---\nBody.`
  const { edgesFrom } = await libraryOf({
    ...plain(TARGETS),
    a: declaring('depends_on: [pdf, "team:review"]'),
    b: declaring(
      'metadata:\n  requires:\n    bins:\n      - pdf\n    skills:\n    - test@1.2\n    - name: 数据获取',
    ),
    c: declaring('metadata: {"requires": {"bins": ["pdf"], "skills": ["review"]}}\ntags: [test]'),
  })
  expect(await edgesFrom('a')).toEqual(['declared pdf', 'declared review'])
  expect(await edgesFrom('b')).toEqual(['declared test', 'declared 数据获取'])
  expect(await edgesFrom('c')).toEqual(['declared review'])
})

test('an edge quotes its line, and follows edits and new skills', async () => {
  const { home, act, call, addSkills, edgesFrom } = await libraryOf({
    report: 'Intro.\n\nUse the pdf skill.',
  })
  expect(await edgesFrom('report')).toEqual([])
  await addSkills('pdf', 'charts')
  expect((await call('graph.skill', { id: 'pdf' })).edges).toContainEqual({
    from: 'report',
    to: 'pdf',
    kind: 'calls',
    quote: { path: 'SKILL.md', line: 8, text: 'Use the pdf skill.' },
  })

  const text = skillText('report', 'Use the charts skill.').replaceAll('\n', '\r\n')
  home.write(`${LIBRARY}/report/SKILL.md`, Buffer.from(`\uFEFF${text}`, 'utf16le'))
  await call('app.scan', {})
  expect(await edgesFrom('report')).toEqual(['calls charts'])

  await act('files.save', { id: 'report', path: 'references/a.md', text: '# A\nSee ../../pdf/forms.md' })
  expect((await call('graph.impact', { id: 'pdf' })).dependents).toMatchObject([
    { id: 'report', quote: { path: 'references/a.md', line: 2 } },
  ])
  await expect(call('graph.skill', { id: 'nope' })).rejects.toMatchObject(refusal('error.noSuchSkill'))
})

test('of two skills with one name, a mention means the one from the same collection', async () => {
  const { call, edgesFrom } = await libraryOf({
    'a/pdf': 'One.',
    'b/pdf': 'Two.',
    'b/report': 'Use the pdf skill.',
  })
  expect((await call('files.read', { id: 'pdf-2', path: 'SKILL.md' })).text).toContain('Two.')
  expect(await edgesFrom('report')).toEqual(['calls pdf-2'])
})

test('impact reaches through calls, round a cycle, but not through mere mentions', async () => {
  const { call } = await libraryOf({
    one: 'Use the three skill.',
    two: 'Use the one skill.',
    three: 'Use the two skill.',
    aside: 'Unlike the two skill, this is short.',
  })
  expect(await call('graph.impact', { id: 'one' })).toMatchObject({
    dependents: [{ id: 'two' }],
    indirect: ['three'],
  })
})

describe('edges without a direction', () => {
  test('skills with much the same text compete', async () => {
    const body = 'Drain the node, restart the service, watch the canary and roll back on errors.'
    const { call } = await libraryOf({ deploy: body, ship: body, poems: 'Rhyme and metre.' })
    const { edges } = await call('graph.skill', { id: 'ship' })
    expect(edges).toEqual([{ from: 'deploy', to: 'ship', kind: 'competes', similarity: expect.any(Number) }])
  })

  test('use together counts conversations, not turns', async () => {
    const { call, context } = await libraryOf(plain(['alpha', 'beta', 'gamma']))
    const recorder = new EventRecorder(context)
    let serial = 0
    const converse = (transcript: string, ...names: string[]) => {
      for (const name of names) {
        const id = String(serial++)
        recorder.record(
          'claude-code',
          { id, turn: id, kind: 'model', status: 'ok', name, at: NOW },
          transcript,
        )
      }
    }
    for (const transcript of ['a', 'b', 'c']) converse(transcript, 'alpha', 'beta')
    converse('d', 'alpha', 'gamma', 'alpha', 'gamma', 'alpha', 'gamma')
    const { edges } = await call('graph.skill', { id: 'alpha' })
    expect(edges.filter(({ kind }) => kind === 'together')).toEqual([
      { from: 'alpha', to: 'beta', kind: 'together', conversations: 3 },
    ])
  })
})
