import assert from 'node:assert'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { budgetFor, chooseModel } from '#core/services/models/choose.ts'
import { refusal, startCore } from '#support/core.ts'

const HOST = process.env.SKILLS_MANAGER_TEST_OLLAMA ?? assert.fail('Start this with `npm run test:ollama`.')
const DEFAULT_CONTEXT = 512
const schema = z.object({ colour: z.enum(['teal', 'mauve']) })

/** For this model, each word is one token. */
async function ask(name: string, words: number) {
  const { context } = startCore(undefined, { OLLAMA_HOST: HOST, OPENAI_BASE_URL: `http://${HOST}/v1` })
  const budget = budgetFor(context)
  const spent = budget.meter()
  const model = chooseModel(context, budget, name) ?? assert.fail(name)
  const answer = await model.ask({
    system: 'Pick a colour.',
    prompt: `Fruit:${' apple'.repeat(words)}`,
    schema,
  })
  return { answer, tokensRead: spent().inputTokens }
}

test('a request longer than the default context arrives whole, and the answer fits its schema', async () => {
  const [short, long] = [await ask('ollama:smol:135m', 1), await ask('ollama:smol:135m', 701)]
  expect(long.tokensRead).toBeGreaterThan(DEFAULT_CONTEXT)
  expect(long.tokensRead - short.tokensRead).toBe(700)
  expect(long.answer).toEqual({ colour: expect.stringMatching(/^(?:teal|mauve)$/) })
})

test('the OpenAI-compatible API cuts the same request, which is an error', async () => {
  await expect(ask('openai:smol:135m', 701)).rejects.toMatchObject(refusal('error.modelRequestCut'))
})

test("a request beyond the model's own limit is an error", async () => {
  await expect(ask('ollama:smol:135m', 9000)).rejects.toMatchObject(refusal('error.modelContextFull'))
})
