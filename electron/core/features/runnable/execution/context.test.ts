// What a handler is given, and may do, besides answering.
import { expect, test } from 'vitest'
import { refusal, startCore } from '#support/core.ts'
import { startModel, TEST_KEY, type ModelRequest } from '#support/models.ts'
import { writeRunnable, type RunnableSkill } from '#support/runnable.ts'
import { runSkill } from '../run-skill.ts'

async function start(skill: RunnableSkill, env = {}) {
  const started = startCore(undefined, env)
  const { home, act, context } = started
  await act('skills.add', { source: writeRunnable(home, 'source/job', skill) })
  await act('runnables.trust', { id: 'job' })
  const waits: number[] = []
  const ctx = { ...context, wait: async (time: number) => void waits.push(time) }
  const run = (input = {}, confirmation = {}) => runSkill(ctx, { id: 'job', input, ...confirmation }, 'cli')
  return { ...started, run, waits }
}

const inPython = (body: string, executor = {}, files = {}): RunnableSkill => ({
  executor: { command: undefined, ...executor },
  files: { 'handler.py': `import os\ndef handler(args, context):\n    ${body}\n`, ...files },
})

async function withModel(skill: RunnableSkill, answer: (request: ModelRequest) => unknown, settings = {}) {
  const model = await startModel(answer)
  const started = await start(skill, model.env)
  await started.call('settings.update', { testModel: 'anthropic:claude-haiku-4-5', ...settings })
  return { ...started, requests: model.requests }
}

const PROMPT = { 'prompt.md': '---\nname: job\n---\nSummarise it.\n' }
const ASKING = inPython(
  'return {"msg": context.run_prompt(args["text"]), "env": dict(os.environ)}',
  { model: true },
  PROMPT,
)

test('the request id is the same in every retry, and after a confirmation', async () => {
  const retried = await start({
    handler: `const [fs, file] = [require('node:fs'), process.env.SKILL_DATA_DIR + '/ids']
      fs.appendFileSync(file, process.env.SKILL_REQUEST_ID + ' ')
      const ids = fs.readFileSync(file, 'utf8').trim().split(' ')
      return ids.length < 2 ? process.exit(75) : ids`,
  })
  const { requestId: id, output } = await retried.run()
  expect(output).toEqual([id, id])

  const { run } = await start(inPython('return context.request_id', { writes: true }))
  const { requestId } = await run()
  expect(await run({}, { confirm: true, requestId })).toMatchObject({ requestId, output: requestId })
})

test('a refusal is not retried, gets no fallback and leaves health alone', async () => {
  const { run, call, waits } = await start({
    manifest: { replies: { rejected: 'No: {msg}', failed: 'Failed' } },
    executor: { fallback: { output: { msg: 'cached' } } },
    handler:
      "process.exitCode = 75; return { error: 'unknown host ' + input.text, status: 'Rejected', transient: true }",
  })
  expect(await run({ text: 'zanzibar' })).toMatchObject({
    status: 'rejected',
    error: 'input',
    message: 'No: unknown host zanzibar',
    degraded: false,
  })
  expect(waits).toEqual([])
  const health = await call('health.list', { id: 'job' })
  expect(health).toMatchObject([{ calls: 0, failed: 0, rejected: 1 }])
  expect(JSON.stringify(health)).not.toContain('zanzibar')
})

test('a status that is declared as data is no refusal', async () => {
  const outputs = { type: 'object', properties: { status: { enum: ['approved', 'rejected'] } } }
  const { run } = await start({ manifest: { outputs }, handler: "return { status: 'rejected' }" })
  expect((await run()).status).toBe('success')
})

test('prompt.md goes through the model: the handler sees no key, and the model no secret', async () => {
  const { run, requests, act } = await withModel(ASKING, ({ prompt }) => ({ text: `摘要 ${prompt}` }))
  const text = '数据库 password: Zq8!vT3xLm0pW'
  const result = await run({ text })
  expect(result).toMatchObject({ status: 'success', message: `摘要 ${text}` })
  expect(JSON.stringify(result)).not.toContain(TEST_KEY)
  expect(requests).toMatchObject([
    { system: expect.stringMatching(/^Summarise it\./), prompt: '数据库 password: SECRET_1_HIDDEN' },
  ])
  await expect(fetch((result.output as { env: Record<string, string> }).env.SKILL_MODEL_URL)).rejects.toThrow(
    'fetch failed',
  )
  await expect(act('runnables.onPrompt', { id: 'job', allowed: true })).rejects.toMatchObject(
    refusal('trust.modelOnPrompt'),
  )
})

test('a command fills the placeholders, and cannot pass the cap by asking at once', async () => {
  const handler = `const ask = (url) => fetch(url, { method: 'POST', body: JSON.stringify(input) }).then(({ status }) => status)
    const url = process.env.SKILL_MODEL_URL
    return [await ask(new URL('/', url)), (await Promise.all([url, url, url].map(ask))).sort()]`
  const skill = {
    handler,
    executor: { model: true },
    files: { 'prompt.md': 'Translate {{ text }} as {"a": 1} for {who}' },
  }
  const { run, requests } = await withModel(skill, () => ({ text: 'ok' }), { maxCostUsd: 0.0001 })
  expect((await run({ text: '{text}' })).output).toEqual([404, [200, 502, 502]])
  expect(requests.map(({ prompt }) => prompt)).toEqual(['Translate {text} as {"a": 1} for {who}'])
})

test('retries share one cap, and the error names it', async () => {
  const skill = inPython('context.run_prompt(); os._exit(75)', { model: true }, PROMPT)
  const { run, requests } = await withModel(skill, () => ({ text: 'ok' }), { maxCostUsd: 0.0001 })
  expect(await run()).toMatchObject({ status: 'failed', said: { code: 'error.costCap' } })
  expect(requests).toHaveLength(1)
})

test('with no model chosen, or none asked for, the error says so', async () => {
  expect(await (await start(ASKING)).run({ text: 'a' })).toMatchObject({
    status: 'failed',
    said: { code: 'run.noModel' },
  })
  const { run, requests } = await withModel(inPython('context.run_prompt()', {}, PROMPT), () => ({
    text: 'ok',
  }))
  expect((await run()).message).toContain('needs executor.model: true')
  expect(requests).toEqual([])
})

test('a write that uses the model runs once, also when the model fails', async () => {
  const body = 'open("begun", "a").write("x"); context.run_prompt()'
  const skill = inPython(body, { model: true, writes: true }, PROMPT)
  const { run, requests } = await withModel(skill, () => ({ status: 401, text: `Bad key ${TEST_KEY}` }))
  const { requestId } = await run()
  const result = await run({}, { confirm: true, requestId })
  expect(result).toMatchObject({ status: 'failed', said: { code: 'error.modelFailed' } })
  expect(JSON.stringify(result)).not.toContain(TEST_KEY)
  expect((await run({}, { confirm: true, requestId })).said?.code).toBe('run.alreadyConfirmed')
  expect(requests).toHaveLength(1)
})

test('a handler cannot have both the model and its key', async () => {
  const { home, act } = startCore()
  const source = writeRunnable(home, 'source/job', {
    executor: { model: true, env: ['OPENAI_API_KEY'] },
    files: PROMPT,
  })
  expect(JSON.stringify((await act('skills.add', { source })).notices)).toContain('manifest.keyWithModel')
})
