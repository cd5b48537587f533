import assert from 'node:assert'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { refusal, startCore } from '#support/core.ts'
import { startModel, type ModelRequest } from '#support/models.ts'
import { budgetFor, chooseModel } from './choose.ts'

const TEAL = { colour: 'teal' }
const question = (words = 1) => ({
  system: 'Pick.',
  prompt: 'apple '.repeat(words),
  schema: z.object({ colour: z.string() }),
})
const read = { description: 'Reads.', input: z.object({}), run: () => 'text' }
const TASK = { system: 'Work.', prompt: 'Go.', tools: { read }, maxTurns: 3, maxSeconds: 60 }

async function start(name: string, answer: (request: ModelRequest) => unknown) {
  const { env, ...server } = await startModel(answer)
  const { context } = startCore(undefined, env)
  return { ...server, model: chooseModel(context, budgetFor(context), name) ?? assert.fail(name) }
}

const content = JSON.stringify(TEAL)
const openAi = (finish_reason: string, prompt_tokens = 10, message: object = { content }) => ({
  status: 200,
  body: {
    choices: [{ message: { role: 'assistant', ...message }, finish_reason }],
    usage: { prompt_tokens },
  },
})
const ollama = (fields: object) => ({ status: 200, body: { message: { content }, done: true, ...fields } })
const anthropic = (stop_reason: string) => ({
  status: 200,
  body: {
    type: 'message',
    content: [{ type: 'text', text: content }],
    stop_reason,
    usage: { input_tokens: 9, output_tokens: 9 },
  },
})
const CALL = { tool_calls: [{ id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } }] }

test.each([
  ['gpt-4.1', openAi('length')],
  ['gpt-4.1', openAi('content_filter')],
  ['deepseek-flash', openAi('insufficient_system_resource')],
  ['claude-haiku-4-5', anthropic('max_tokens')],
  ['claude-haiku-4-5', anthropic('model_context_window_exceeded')],
  ['qwen3', ollama({ done_reason: 'length' })],
  ['qwen3', ollama({ done: false })],
])('an answer that %s did not finish is an error, though it parses: %#', async (name, reply) => {
  const { model } = await start(name, () => reply)
  await expect(model.ask(question())).rejects.toMatchObject(refusal('error.modelCutShort'))
})

test('a turn that was cut is an error, though a later one could finish', async () => {
  const replies = [openAi('length', 10, CALL), openAi('stop')]
  const { model } = await start('gpt-4.1', () => replies.shift())
  await expect(model.act(TASK)).rejects.toMatchObject(refusal('error.modelCutShort'))
})

describe('a server that drops part of a request and reports success', () => {
  test.each([
    ['fills its context', 'openai:mine', 4180, openAi('stop', 4096)],
    ['read far too little', 'openai:mine', 4180, openAi('stop', 1500)],
    ['is an old Ollama', 'qwen3', 2100, ollama({ prompt_eval_count: 2048 })],
  ])('is found out if it %s', async (_, name, words, reply) => {
    const { model } = await start(name, () => reply)
    await expect(model.ask(question(words))).rejects.toMatchObject(refusal('error.modelRequestCut'))
  })

  test('is found out if it reads less of a conversation that has grown', async () => {
    const replies = [openAi('tool_calls', 900, CALL), openAi('stop', 700)]
    const { model } = await start('openai:mine', () => replies.shift())
    await expect(model.act(TASK)).rejects.toMatchObject(refusal('error.modelRequestCut'))
  })

  test('is not one whose count is a round number by chance', async () => {
    const replies = [openAi('stop', 1024), openAi('stop', 1031)]
    const { model } = await start('openai:mine', () => replies.shift())
    expect(await model.ask(question(950))).toEqual(TEAL)
  })
})

describe('Ollama', () => {
  const sizes = (requests: ModelRequest[]) => requests.map(({ body }) => body.options?.['num_ctx'])

  test('is told never to cut, and gets one of a few context sizes, or the one that is loaded', async () => {
    const { model, requests, loaded } = await start('qwen3', () => TEAL)
    for (const words of [1, 2000, 5000]) await model.ask(question(words))
    loaded.push(
      { name: 'other:latest', context_length: 90_000 },
      { name: 'qwen3:latest', context_length: 20_000 },
    )
    for (const words of [1, 12_000]) await model.ask(question(words))
    expect(sizes(requests)).toEqual([8192, 8192, 16_384, 20_000, 32_768])
    expect(requests[0]).toMatchObject({ path: '/api/chat', body: { truncate: false, shift: false } })
  })

  const TOO_LONG = { status: 400, text: 'the input length exceeds the context length' }

  test.each([TOO_LONG, ollama({ done_reason: 'length', prompt_eval_count: 3000, eval_count: 5193 })])(
    'gets a larger context if the first was too small: %#',
    async (first) => {
      const replies: unknown[] = [first, TEAL]
      const { model, requests } = await start('qwen3', () => replies.shift())
      expect(await model.ask(question(2500))).toEqual(TEAL)
      expect(sizes(requests)).toEqual([8192, 16_384])
    },
  )

  test("a request beyond the model's own limit is an error", async () => {
    const { model } = await start('qwen3', () => TOO_LONG)
    await expect(model.ask(question(2500))).rejects.toMatchObject(refusal('error.modelContextFull'))
  })
})
