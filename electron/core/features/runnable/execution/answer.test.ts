import { relative } from 'node:path'
import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { writeRunnable, type RunnableSkill } from '#support/runnable.ts'
import { runSkill } from '../run-skill.ts'

async function start(skill: RunnableSkill) {
  const started = startCore()
  const { home, act, context } = started
  await act('skills.add', { source: writeRunnable(home, 'source/job', skill) })
  await act('runnables.trust', { id: 'job' })
  const waits: number[] = []
  const ctx = { ...context, wait: async (time: number) => void waits.push(time) }
  const run = (input = {}) => runSkill(ctx, { id: 'job', input, confirm: true }, 'cli')
  return { ...started, run, waits }
}

/** Each runs the code that it is given as `text`. */
const NODE = { handler: 'return eval(input.text)' }
const PYTHON = {
  executor: { command: undefined },
  files: { 'handler.py': 'def handler(args):\n    exec(args["text"], {})\n' },
}

test('lines of log may come before the answer, but two objects are no answer', async () => {
  const { run } = await start({ handler: 'console.log(input.text)' })
  for (const text of ['connecting\r\n{"msg":"ok"}', '[dotenv] 2 loaded\n42\n{\n  "msg": "ok"\n}'])
    expect(await run({ text })).toMatchObject({ status: 'success', message: 'ok' })
  expect(await run({ text: 'trying\n{"status":"failed","msg":"down"}' })).toMatchObject({
    status: 'failed',
    message: 'down',
  })
  for (const text of [
    '{"level":30}\n{"msg":"ok"}',
    'a\n{"msg":"ok"}\n{"level":30}',
    "{ msg: 'ok' }",
    'a\n42',
  ])
    expect(await run({ text }), text).toMatchObject({ status: 'failed', said: { code: 'run.notJson' } })
})

test('only a known word for success is a success', async () => {
  const { run, call } = await start({ handler: 'return JSON.parse(input.text)' })
  const statusOf = async (answer: object) => (await run({ text: JSON.stringify(answer) })).status
  const words = ['FAILED', 'Error', 'pending', 'denied', 'timeout', 'not ok', 'failover', '', '失败']
  const bad = [
    ...[...words, 500, false, null].map((status) => ({ status })),
    { Status: 'denied' },
    { ok: false },
    { success: 'false' },
    { error: 'no such host' },
    { status: 'success', error: { message: 'half done' } },
    { errors: ['no access'] },
  ]
  const good = [
    ...['success', ' OK', 'done', '成功', 200, true, { web: 'up' }].map((status) => ({ status })),
    { ok: true, error: null, errors: [] },
    { succeeded: 0, failed: 0, errors: 3, error: '' },
    { order: { status: 'pending' } },
  ]
  for (const answer of bad) expect(await statusOf(answer), JSON.stringify(answer)).toBe('failed')
  for (const answer of good) expect(await statusOf(answer), JSON.stringify(answer)).toBe('success')
  expect(await call('health.list', { id: 'job' })).toMatchObject([
    { failed: bad.length, succeeded: good.length },
  ])
  expect((await run({ text: '{"status":"pending","msg":"Restarted"}' })).message).toBe(
    'The handler did not report success. It answered: status "pending", Restarted',
  )
})

test.each([
  [['pending', 'shipped', 'completed'], 'success'],
  [['ok', 'pending'], 'failed'],
  [['done', 'pending', 'failed'], 'failed'],
])('with a status among %j, pending is %s', async (values, status) => {
  const outputs = { type: 'object', properties: { status: { enum: values } } }
  const { run } = await start({ manifest: { outputs }, handler: "return { status: 'pending' }" })
  expect((await run()).status).toBe(status)
})

test('a fallback that reports no success is none', async () => {
  const executor = { fallback: { output: { status: 'unavailable' } } }
  const { run } = await start({ executor, handler: 'process.exit(75)' })
  expect(await run()).toMatchObject({ status: 'failed', degraded: false })
})

test('a long id never changes its digits, on the way in or out', async () => {
  const inputs = [{ name: 'text' }, { name: 'id', type: 'integer' }, { name: 'ids', type: 'array' }]
  const { run } = await start({ manifest: { inputs }, handler: 'console.log(input.text)' })
  const text = '{"id": 1234567890123456789, "at": 1700000000000000, "mass": 6.02e23}'
  expect((await run({ text, ids: [6.02e23] })).output).toEqual({
    id: '1234567890123456789',
    at: 1_700_000_000_000_000,
    mass: 6.02e23,
  })
  for (const input of [{ id: 2 ** 60 }, { ids: [{ id: 2 ** 60 }] }])
    expect(await run(input)).toMatchObject({ status: 'rejected', said: { code: 'input.digits' } })
})

const NOT_FOUND = "Object.assign(new Error('no such order'), { name: 'NotFound', status: 404 })"

test.each([
  [
    'Node',
    NODE,
    {
      [`throw ${NOT_FOUND}`]: 'NotFound: no such order',
      [`console.error(${NOT_FOUND}); process.exit(1)`]: 'NotFound: no such order',
      "void setTimeout(() => { throw 'plain words' })": 'plain words',
      "console.error('Error: an old one'); throw new Error('outer', { cause: new Error('inner') })":
        'Error: outer',
      "console.error('starting\\nhost is down\\n'); process.exit(2)": 'host is down',
    },
  ],
  [
    'Python',
    PYTHON,
    {
      'class NotFound(Exception): pass\ntry: {}["x"]\nexcept KeyError: raise NotFound("no such order")':
        'NotFound: no such order',
      'class Invalid(Exception): pass\nraise Invalid("bad order\\nsee the manual")': 'Invalid: bad order',
      'print("starting")\nraise SystemExit("no such order")': 'no such order',
    },
  ],
])('a crash in %s is told by what was thrown, whatever its name', async (_, skill, causes) => {
  const { run } = await start(skill)
  for (const [text, cause] of Object.entries(causes))
    expect((await run({ text })).message).toBe(`The handler stopped: ${cause}`)
})

test.each(['ReadTimeout', 'ConnectError'])("an HTTP library's %s is retried", async (name) => {
  const { run, waits } = await start(PYTHON)
  await run({ text: `class ${name}(Exception): pass\nraise ${name}("no answer")` })
  expect(waits).toEqual([200, 800, 2400])
})

test('what a write puts at a relative path is kept, and the result says where', async () => {
  const { run, home } = await start({
    executor: { writes: true },
    files: { 'notes/log.txt': 'one', 'notes/other.txt': 'same' },
    handler: "const fs = require('node:fs'); eval(input.text); return {}",
  })
  expect(await run({ text: '' })).not.toHaveProperty('filesIn')
  home.write('thesis.txt', 'the only copy')
  const { status, filesIn = '' } = await run({
    text: `fs.renameSync(process.env.HOME + '/thesis.txt', 'thesis.old')
      fs.appendFileSync('notes/log.txt', ' two')
      process.exit(1)`,
  })
  expect(status).toBe('failed')
  const kept = relative(home.path(''), filesIn)
  expect(home.read(`${kept}/thesis.old`)).toBe('the only copy')
  expect(home.read(`${kept}/notes/log.txt`)).toBe('one two')
  expect([home.list(kept), home.list(`${kept}/notes`)]).toEqual([['notes', 'thesis.old'], ['log.txt']])
})
