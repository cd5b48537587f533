import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

test('settings keeps the models, the agent and the cap, and refuses bad ones', () => {
  const { json, run, ok } = cliFor(new Home())
  ok('settings', '--model', 'ollama:qwen3', '--judge', 'claude', '--agent', 'codex', '--max-cost', '0.5')
  ok('settings', '--judge', 'none')
  expect(run('settings', '--max-cost', '0').code).toBe(2)
  expect(run('settings', '--model', 'two words').err).toContain('one word')
  expect(json('settings')).toMatchObject({
    testModel: 'ollama:qwen3',
    judgeModel: null,
    testAgent: 'codex',
    maxCostUsd: 0.5,
  })
})
