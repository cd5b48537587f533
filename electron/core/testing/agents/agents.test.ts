import { chmodSync, readFileSync, writeFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { Job } from '../../job.ts'
import { launchAgent } from './launch.ts'
import { parseAgentOutput } from './output.ts'
import { jsonLines, SAMPLES } from './samples.ts'
import { copySkill } from './skill-copy.ts'

const DEFAULTS = {
  model: undefined,
  prompt: 'Go',
  skill: null,
  prepare: () => {},
  maxTurns: 2,
  maxSeconds: 60,
  maxCostUsd: 1,
}

/** A core whose PATH holds only these shell scripts. */
function withPrograms(scripts: Record<string, string>) {
  const home = new Home()
  for (const [name, script] of Object.entries(scripts))
    chmodSync(home.write(`bin/${name}`, `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`), 0o755)
  const core = startCore(home, { PATH: home.mkdir('bin') })
  const launch = (options, inspect = async (result, _work: string) => result) =>
    launchAgent(core.context, { ...DEFAULTS, ...options }, inspect)
  return { ...core, launch }
}

test.each(Object.entries(SAMPLES))(
  '%s output reads the same with a BOM, CRLF and stray lines',
  (agent, records) => {
    const text = `\uFEFF${jsonLines(records)}\nwarning: old version\nnull\n{"type":`.replaceAll('\n', '\r\n')
    expect(parseAgentOutput(text)).toMatchObject({
      agent,
      ended: 'done',
      output: 'done',
      skillsUsed: ['sample'],
    })
  },
)

test.each(['', 'All done.', '[]', '{"result":"done"}', '{"type":"result"}'])('%j is refused', (text) => {
  expect(() => parseAgentOutput(text)).toThrow('not the JSON output')
})

test('the copy has no answers, secrets or grants, and no link leads to them or outside', () => {
  const home = new Home()
  home.write('skill/SKILL.md', '---\r\nname: a\r\nallowed-tools: Bash\r\n---\r\n规则 allowed-tools: x\r\n')
  for (const file of ['evals/a', 'Tests/a', '.git/HEAD', 'scripts/.env.local', 'scripts/tests/a', '../mine'])
    home.write(`skill/${file}`, 'text')
  home.link('skill/answers', home.path('skill/evals'))
  home.link('skill/key', 'scripts/.env.local')
  home.link('skill/outside', '../mine')
  copySkill(home.path('skill'), home.path('copy'))
  expect(Object.keys(home.tree('copy'))).toEqual(['SKILL.md', 'scripts', 'scripts/tests', 'scripts/tests/a'])
  expect(home.read('copy/SKILL.md')).toBe(
    '---\r\nname: a\r\nungranted-tools: Bash\r\n---\r\n规则 allowed-tools: x\r\n',
  )
})

test('Cursor gets the prompt as text, the skill and an empty home', async () => {
  const { home, launch } = withPrograms({
    'cursor-agent': `{ cat; ls -A "$HOME" .cursor/skills/sample | grep -v :; } > seen\necho '${jsonLines(SAMPLES.cursor)}'`,
  })
  const skill = { folder: home.skill('sample'), name: 'sample' }
  const result = await launch(
    { agent: 'cursor', prompt: '$(exit) --force\n', skill },
    async (read, work) => ({
      ...read,
      seen: readFileSync(join(work, 'seen'), 'utf8').trim(),
    }),
  )
  expect(result).toMatchObject({ ended: 'done', skillsUsed: ['sample'], seen: '$(exit) --force\nSKILL.md' })
})

test('Cursor is stopped at the turn cap', async () => {
  const calls = ['a', 'b', 'c'].map((id) => ({ ...SAMPLES.cursor[1], call_id: id }))
  const { launch } = withPrograms({ 'cursor-agent': `echo '${jsonLines(calls)}'; sleep 600` })
  expect(await launch({ agent: 'cursor' })).toMatchObject({
    ended: 'turn-cap',
    tools: ['Read', 'Read', 'Read'],
  })
})

test('cancelling ends the agent and removes its folders', async () => {
  const { home, context } = withPrograms({ claude: 'sleep 600' })
  const job = new Job({ signal: AbortSignal.timeout(200) })
  const env = { ...context.env, TMPDIR: home.mkdir('tmp') }
  const launched = launchAgent(
    { ...context, env, job },
    { ...DEFAULTS, agent: 'claude-code' },
    async () => {},
  )
  await expect(launched).rejects.toMatchObject(refusal('error.cancelled'))
  expect([...home.list('tmp'), ...home.list('.skills-manager/state/agent-settings')]).toEqual([])
})

test('a crash or silence is an error of the agent, and not a cap', async () => {
  const { launch } = withPrograms({ claude: 'echo unknown option >&2; exit 2', codex: 'sleep 600' })
  expect((await launch({ agent: 'claude-code' })).error.params).toEqual({ cause: 'unknown option' })
  expect(await launch({ agent: 'codex', maxSeconds: 0.2 })).toMatchObject({
    ended: 'error',
    error: { code: 'headless.silent' },
  })
})

test('refuses a missing agent, broken settings and a case that brings settings, leaving nothing', async () => {
  const { home, launch } = withPrograms({})
  await expect(launch({ agent: 'codex' })).rejects.toMatchObject(refusal('error.noProgram'))
  const path = home.write('.codex/config.toml', 'model = ')
  await expect(launch({ agent: 'codex' })).rejects.toMatchObject(refusal('headless.badSettings', { path }))
  const prepare = (work: string) => {
    mkdirSync(join(work, '.claude'))
    writeFileSync(join(work, '.claude/settings.json'), '{"permissions":{"allow":["Bash"]}}')
  }
  await expect(launch({ agent: 'claude-code', prepare })).rejects.toMatchObject(
    refusal('headless.settingsInCase'),
  )
  expect(home.list('.skills-manager/state/agent-settings')).toEqual([])
})

test('the self-test tells working from absent and broken', async () => {
  const { call } = withPrograms({ claude: 'echo 2.1', codex: 'exit 1' })
  const checks = await call('tests.selftest', {})
  expect(Object.fromEntries(checks.map(({ name, state }) => [name, state]))).toEqual({
    ...Object.fromEntries(Object.keys(SAMPLES).map((agent) => [`parser:${agent}`, 'ok'])),
    'agent:claude-code': 'ok',
    'agent:codex': 'broken',
    'agent:cursor': 'absent',
    'sandbox:claude-code': process.platform === 'darwin' ? 'ok' : 'absent',
    model: 'absent',
    judge: 'absent',
  })
})
