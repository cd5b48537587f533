import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { parseAgentOutput } from '#core/features/testing/agents/output.ts'

const CAPTURES = fileURLToPath(new URL('../../../shared/data/captures/headless', import.meta.url))

/** How it ended, or the cause of its error; the skills that loaded; the tools called; input tokens. */
const EXPECTED: Record<string, [string | RegExp, string[], string[], number]> = {
  'claude-code/json-success.json': ['done', [], [], 2000],
  'claude-code/json-verbose.json': ['done', ['alpha'], ['Skill'], 2000],
  'claude-code/stream-api-400.jsonl': [/400 scripted failure/, [], [], 0],
  'claude-code/stream-bare.jsonl': ['done', [], ['Skill'], 2000],
  'claude-code/stream-interrupted.jsonl': [/unfinished/, ['alpha'], ['Skill', 'Bash'], 2000],
  'claude-code/stream-isolated-success.jsonl': ['done', ['chosen'], ['Skill', 'Write'], 3000],
  'claude-code/stream-max-budget.jsonl': ['cost-cap', [], ['Bash', 'Bash'], 2000],
  'claude-code/stream-max-turns.jsonl': ['turn-cap', [], ['Bash', 'Bash'], 2000],
  'claude-code/stream-no-skill.jsonl': ['done', [], [], 1000],
  'claude-code/stream-not-logged-in.jsonl': [/Not logged in/, [], [], 0],
  'claude-code/stream-skill-denied.jsonl': ['done', [], ['Skill'], 2000],
  'claude-code/stream-subagent.jsonl': ['done', ['beta'], ['Agent', 'Skill'], 4000],
  'codex/api-400.jsonl': [/"scripted failure"/, [], [], 0],
  'codex/error-items-but-success.jsonl': ['done', [], [], 2000],
  'codex/interrupted.jsonl': [/unfinished/, ['alpha'], ['Bash'], 0],
  'codex/success.jsonl': ['done', ['alpha'], ['Bash', 'Bash'], 3000],
  'codex/typed-skill.jsonl': ['done', [], [], 1000],
  'gemini-cli/success.jsonl': ['done', ['alpha'], ['Skill', 'Write'], 3000],
  'opencode/success.jsonl': ['done', ['alpha'], ['Skill', 'Skill'], 3000],
}

test('every capture has an expected outcome', () => {
  const files = readdirSync(CAPTURES, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.includes('.'),
  )
  expect(files.sort()).toEqual(Object.keys(EXPECTED))
})

test.each(Object.entries(EXPECTED))('%s', async (file, [outcome, skillsUsed, tools, inputTokens]) => {
  const result = await parseAgentOutput(readFileSync(`${CAPTURES}/${file}`, 'utf8'))
  const ended = typeof outcome === 'string' ? outcome : 'error'
  const output = ended === 'done' ? 'done' : ''
  expect(result).toMatchObject({
    agent: file.split('/')[0],
    ended,
    output,
    skillsUsed,
    tools,
    cost: { inputTokens },
  })
  expect(JSON.stringify(result.error)).toMatch(ended === 'done' ? /^null$/ : outcome)
})
