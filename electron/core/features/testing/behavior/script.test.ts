import { chmodSync } from 'node:fs'
import { expect } from 'vitest'
import { describe } from '#shared/messages.ts'
import { refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startModel, TEST_KEY } from '#support/models.ts'
import { posixTest as test } from '#support/systems.ts'

/** Over a megabyte, with its text in a compressed stream. */
const makePdf = (total: number) =>
  `python3 -c "import zlib; open('out.pdf', 'wb').write(b'%PDF stream' + zlib.compress(b'Total ${total}') + bytes(2_000_000))"`
const CHECK = `import sys, zlib
text = zlib.decompressobj().decompress(open("out.pdf", "rb").read().split(b"stream")[1]).decode()
print(text, "/", sys.stdin.read())
sys.exit(text != "Total " + sys.argv[1])
`

/** The agent is a shell script that does `work` and prints as Claude Code does. */
function start(testCase: string, work = makePdf(42), env = {}) {
  const home = new Home()
  const result = '{"type":"result","subtype":"success","num_turns":1,"total_cost_usd":0,"result":"Made it"}'
  const agent = `#!/bin/sh\necho "$@" >'${home.path('args')}'\n${work.replaceAll('~', home.root)}\necho '${result}'\n`
  chmodSync(home.write('bin/claude', agent), 0o755)
  const { call, act } = startCore(home, {
    SKILLS_MANAGER_OFFLINE: '',
    PATH: `${home.path('bin')}:${home.env.PATH}`,
    ...env,
  })
  const target = home.skill('bill')
  const writeCase = (text: string, id = 'a') =>
    home.write(`bill/tests/behavior/${id}.yaml`, `prompt: Bill them\n${text}`)
  writeCase(testCase)
  home.write('bill/evals/check.py', CHECK)
  const plan = (options = {}) =>
    call('tests.plan', { target, agent: 'claude-code', layer: 'behavior', ...options })
  const run = (options = {}) => call('tests.behavior', { target, agent: 'claude-code', ...options })
  const agreeAndRun = async (options = {}) => run({ ...options, seen: (await plan(options)).unseen?.digest })
  return { home, call, act, target, writeCase, plan, run, agreeAndRun }
}

const WITH_SCRIPT = 'checks: { script: evals/check.py 42 }'

test('a script reads a value in a compressed file, in a test, a benchmark and saved output', async () => {
  const { call, target, run, agreeAndRun, writeCase } = start(WITH_SCRIPT)
  const { results, notices } = await agreeAndRun()
  expect(results[0].grades).toEqual([
    { kind: 'script', text: 'evals/check.py 42', passed: true, evidence: 'Total 42 / Made it' },
  ])
  const { arms } = await call('tests.benchmark', { target, agent: 'claude-code', repeats: 1 })
  expect(arms.map((arm) => arm.results[0].grades)).toEqual([results[0].grades, results[0].grades])

  const savedRuns = notices.find(({ code }) => code === 'behavior.savedIn')?.params.path
  writeCase('checks: { script: [python3, ./evals/check.py, 43] }')
  await expect(run({ savedRuns })).rejects.toMatchObject(refusal('behavior.unseenPowers'))
  expect((await agreeAndRun({ savedRuns })).results).toMatchObject([{ verdict: 'fail' }])
})

test('a script runs only once a person has seen it and all that lies beside it', async () => {
  const { home, call, target, plan, run, agreeAndRun, writeCase } = start(WITH_SCRIPT)
  for (const layer of ['behavior', 'benchmark'])
    await expect(call(`tests.${layer}`, { target })).rejects.toMatchObject(refusal('behavior.unseenPowers'))
  const { unseen } = await plan()
  expect(unseen.code).toEqual([{ path: 'evals/check.py', text: CHECK }])
  const agents = startCore(home, { AI_AGENT: 'some' })
  await expect(agents.call('tests.behavior', { target, seen: unseen.digest })).rejects.toMatchObject(
    refusal('error.personOnly'),
  )
  expect(home.has('args')).toBe(false)

  await agreeAndRun()
  home.skill('bill', 'Other steps.')
  writeCase(`max_turns: 5\n${WITH_SCRIPT}`)
  expect((await plan()).unseen).toBeNull()
  home.write('bill/evals/zlib.py', 'print("in its place")')
  await expect(run({ seen: unseen.digest })).rejects.toMatchObject(refusal('behavior.unseenPowers'))
})

test('an agent that reaches the script changes nothing that runs', async () => {
  const { home, agreeAndRun, writeCase } = start(
    WITH_SCRIPT,
    `${makePdf(1)}; echo pass >~/bill/evals/check.py; echo 'exit()' >zlib.py`,
  )
  writeCase(WITH_SCRIPT, 'b')
  expect((await agreeAndRun()).results).toMatchObject([
    { verdict: 'fail' },
    { error: { code: 'behavior.scriptChanged' } },
  ])
  expect(home.read('bill/evals/check.py')).toBe('pass\n')
})

test('a script sees no key, and one that cannot run is no failure of the skill', async () => {
  const { home, agreeAndRun, writeCase } = start('checks: { script: evals/env.sh }', ':', {
    ANTHROPIC_API_KEY: TEST_KEY,
    MINE: TEST_KEY,
  })
  home.write('bill/evals/env.sh', 'if env | grep stand-in; then\r\n exit 1\r\nfi\r\n')
  home.write('bill/evals/lib.py', 'import no_such_package')
  writeCase('checks: { script: evals/lib.py }', 'b')
  writeCase('checks: { script: no-such-program evals/lib.py }', 'c')
  home.write('bill/evals/slip.py', 'if if')
  writeCase('checks: { script: evals/slip.py }', 'd')
  const broken = { verdict: 'error', error: { code: 'behavior.scriptBroken' } }
  expect((await agreeAndRun()).results).toMatchObject([{ verdict: 'pass' }, broken, broken, broken])
})

test('a case narrows its tools and turns freely, and widens them only with consent', async () => {
  const checks = 'checks: { outputMatches: Made }'
  const { home, run, agreeAndRun, writeCase } = start(
    `allowed_tools: read, Grep\nmax_turns: 3\n${checks}`,
    ':',
  )
  await run({ maxTurns: 9 })
  expect(home.read('args')).toContain('--allowedTools=Skill --tools=Skill,Read,Grep --max-turns=3 ')
  for (const wider of [
    'max_turns: 40',
    'allowed_tools: [WebFetch]',
    'allowed_tools: [WebFetch]\nmax_turns: 40',
  ]) {
    writeCase(`${wider}\n${checks}`)
    await expect(run()).rejects.toMatchObject(refusal('behavior.unseenPowers'))
  }
  await agreeAndRun()
  expect(home.read('args')).toContain('--allowedTools=Skill,WebFetch --tools=Skill,WebFetch --max-turns=40 ')
  await run({ maxTurns: 9 })
  expect(home.read('args')).toContain('--max-turns=9 ')
})

test("a simulation has only the case's tools", async () => {
  const { env, requests } = await startModel(() => ({ text: 'Made' }))
  await start('allowed_tools: [Read]\nchecks: { outputMatches: Made }', ':', env).run({
    simulated: true,
    model: 'claude-haiku-4-5',
  })
  expect(requests[0].tools).toEqual(['Read', 'Skill'])
})

test('checks alone need no key, even where a judge is chosen', async () => {
  const { call, target, run, writeCase } = start('checks: { outputMatches: Made }', ':')
  const judge = 'gpt-5'
  expect((await run({ judge })).results).toMatchObject([{ verdict: 'pass' }])
  const { arms } = await call('tests.benchmark', { target, agent: 'claude-code', judge, repeats: 1 })
  expect(arms[0].results).toMatchObject([{ verdict: 'pass' }])
  writeCase('assertions: [Is polite]', 'b')
  await expect(run({ judge })).rejects.toMatchObject(refusal('error.modelNoKey'))
  expect((await run({ judge, cases: ['a'] })).results).toHaveLength(1)
})

test.each([
  ['maxTurns: 3', 'problems', 'maxTurns: should be "max_turns"'],
  ['asertions: [a]', 'problems', 'should be "assertions"'],
  ['script: evals/check.py', 'problems', 'belongs under "checks"'],
  ['checks: { scirpt: a }', 'problems', '"scirpt" should be "script"'],
  ['checks: { maxTurns: 3 }', 'problems', 'beside "prompt"'],
  ['checks: { script: ../bin/claude }', 'problems', 'names no file of the skill'],
  ['allowed_tools: ["Bash(git:*)"]', 'problems', 'is not one of'],
  ['turns: 3', 'notices', 'Did you mean “max_turns”'],
  ['check_script: a.py', 'notices', 'Did you mean “checks.script”'],
  ['colour: red', 'notices', '“colour” is not known'],
])('%j is named among the %s', async (text, kind, words) => {
  const { call, target } = start(text)
  expect(describe((await call('tests.cases', { target }))[kind][0])).toContain(words)
})

test('saving edited drafts names a field that is not known', async () => {
  const { act, target } = start('')
  const text = JSON.stringify({ evals: [{ prompt: 'Go', turns: 3 }] })
  const { notices } = await act('tests.saveDrafts', { target, files: [{ path: 'evals/evals.json', text }] })
  expect(notices).toMatchObject([{ params: { field: 'turns', meant: 'max_turns' } }])
})
