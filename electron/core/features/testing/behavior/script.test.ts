import { chmodSync } from 'node:fs'
import { expect } from 'vitest'
import { describe } from '#shared/messages.ts'
import { regressCandidate, regressForReal } from '#core/features/regression/regress.ts'
import { Budget } from '#core/services/models/budget.ts'
import { codesOf, refusal, startCore } from '#support/core.ts'
import { Home } from '#support/home.ts'
import { startModel, TEST_KEY } from '#support/models.ts'
import { posixTest as test } from '#support/systems.ts'
import { subjectOf } from '../common/subject.ts'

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
  const { call, act, context } = startCore(home, {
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
  return { home, call, act, context, target, writeCase, plan, run, agreeAndRun }
}

const LOADS = `echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"Skill","input":{"skill":"bill"}}]}}'
echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c"}]}}'`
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

test("a script gets the skill's folders that it names, and what it does not get is no failure", async () => {
  const { home, plan, agreeAndRun, writeCase } = start(WITH_SCRIPT, ':')
  home.write('bill/scripts/totals.py', 'from lib.rates import VAT')
  home.write('bill/lib/rates.py', 'VAT = 19')
  home.write('bill/evals/check.py', 'from scripts.totals import VAT\nassert VAT == 19')
  const others = {
    b: 'import os; open(os.environ["SKILL_DIR"] + "/SKILL.md")',
    c: 'open("scripts/totals.py")',
    d: 'open("out.pdf")',
  }
  for (const [id, code] of Object.entries(others)) {
    home.write(`bill/evals/${id}.py`, code)
    writeCase(`checks: { script: evals/${id}.py }`, id)
  }
  expect((await agreeAndRun()).results.map(({ verdict }) => verdict)).toEqual([
    'pass',
    'error',
    'error',
    'fail',
  ])
  home.write('bill/references/notes.md', 'Not named.')
  expect((await plan()).unseen).toBeNull()
  home.write('bill/lib/rates.py', 'VAT = 7')
  expect((await plan()).unseen.code).toContainEqual({ path: 'lib/rates.py', text: 'VAT = 7' })
})

test('a simulation cannot tell what a command would have made, and a real agent settles it', async () => {
  let toolCall = { name: 'Bash', input: { command: 'make out.pdf' } }
  const { env } = await startModel(({ messages, tools }) => {
    if (!tools?.length) return { reasoning: 'Alike', winner: 'tie' }
    return messages.length > 1 ? { text: 'Made' } : { toolCall }
  })
  const { home, call, context, target, agreeAndRun, writeCase } = start(
    'checks: { script: evals/made.sh }',
    `${LOADS}\ntouch out.pdf`,
    env,
  )
  home.write('bill/evals/made.sh', 'test -f out.pdf')
  const options = { simulated: true, model: 'claude-haiku-4-5' }
  writeCase('checks: { files: { out.pdf: "" } }', 'b')
  const undecided = { verdict: 'inconclusive', error: { code: 'behavior.needsCommand' } }
  expect(await agreeAndRun(options)).toMatchObject({
    verdict: 'inconclusive',
    results: [undecided, undecided],
  })
  expect((await call('tests.benchmark', { target, ...options, repeats: 1 })).verdict).toBe('inconclusive')

  home.delete('bill/tests/behavior/b.yaml')
  const subject = await subjectOf(context, target)
  const [text, budget] = [home.read('bill/SKILL.md'), new Budget(5)]
  const simulated = await regressCandidate(context, subject, text, { model: options.model }, budget)
  expect(simulated.verdict).toBe('inconclusive')
  expect(codesOf(simulated.notices)).toContain('behavior.needsCommand')
  const real = await regressForReal(context, subject, text, { agent: 'claude-code' }, budget, simulated)
  expect(real.verdict).toBe('pass')

  toolCall = { name: 'Glob', input: {} }
  expect((await agreeAndRun(options)).results).toMatchObject([{ verdict: 'fail' }])
})

const MADE = 'assertions: [out.pdf has the total]'

test.each([
  ['a judged file', 'Bash', MADE, {}, 'inconclusive'],
  ['an expected output', 'Bash', 'expected_output: A PDF', { failsAnyway: false }, 'inconclusive'],
  [
    'a file that it would change',
    'Bash',
    'files: [in.txt]\nchecks: { files: { in.txt: Paid } }',
    {},
    'inconclusive',
  ],
  ['what it would print', 'Bash', 'checks: { outputMatches: Total 42 }', {}, 'inconclusive'],
  ['an outside tool', 'make_pdf', `${MADE}\nchecks: { tools: [make_pdf] }`, {}, 'inconclusive'],
  ['an assertion that holds', 'Bash', MADE, { passed: true }, 'pass'],
  ['what no command could mend', 'Bash', 'assertions: [It answers in French]', { failsAnyway: true }, 'fail'],
  ['another check that fails', 'Bash', `${MADE}\nchecks: { skillUsed: true }`, {}, 'fail'],
  ['no command at all', 'Glob', MADE, { failsAnyway: false }, 'fail'],
])(
  'a simulation blames the skill only for what it can see: %s',
  async (_, name, testCase, grade, verdict) => {
    const { env } = await startModel(({ messages, tools }) => {
      if (!tools?.length) return { grades: [{ number: 1, evidence: 'No file', passed: false, ...grade }] }
      return messages.length > 1
        ? { text: 'Made' }
        : { toolCall: { name, input: { command: 'make out.pdf' } } }
    })
    const { home, run } = start(testCase, ':', env)
    home.write('bill/in.txt', 'Due')
    const [result] = (await run({ simulated: true, model: 'claude-haiku-4-5' })).results
    expect(result.verdict).toBe(verdict)
    if (verdict === 'inconclusive') expect(result.error.code).toBe('behavior.needsCommand')
  },
)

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

test("a trigger case's unknown field is named once", async () => {
  const { home, call, target } = start('')
  const cases = ['Bill them', 'Send it'].map((query) => ({ id: query, query, should_trigger: true, runs: 3 }))
  home.write('bill/evals/trigger_cases.json', JSON.stringify(cases))
  const named = { code: 'behavior.unknownField', params: { field: 'runs' } }
  expect((await call('tests.cases', { target })).notices).toMatchObject([named])
  expect((await call('tests.trigger', { target, offline: true })).notices[0]).toMatchObject(named)
})

test('saving edited drafts names a field that is not known', async () => {
  const { act, target } = start('')
  const text = JSON.stringify({ evals: [{ prompt: 'Go', turns: 3 }] })
  const { notices } = await act('tests.saveDrafts', { target, files: [{ path: 'evals/evals.json', text }] })
  expect(notices).toMatchObject([{ params: { field: 'turns', meant: 'max_turns' } }])
})
