import { describe, expect, test } from 'vitest'
import type { BehaviorRun } from '#shared/model/testing.ts'
import { hasClaudeSandbox } from '#core/foundation/clients/claude-code/sandbox.ts'
import { LIBRARY, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { startModel } from '#support/models.ts'
import { HEADLESS_AGENTS, headlessAgent } from './headless.ts'

const CASE = `
prompt: Write the release notes.
files: [changes.txt]
assertions: [The notes have a section for fixes]
checks:
  skillUsed: true
  tools: [Write]
  outputMatches: ^Wrote
  files: { NOTES.md: '^## Fixed', changes.txt: crash }
`

const failures = ({ results }: BehaviorRun) =>
  results.flatMap(({ grades }) => grades.filter(({ passed }) => !passed))

describe.each(HEADLESS_AGENTS)('%s', (agent) => {
  /** The stand-in knows no file name of its own: it does what the skill's text, as the client passed it on, says. */
  async function setUp() {
    const model = { down: false, wrote: false }
    const { home, env, client, useSkill } = await headlessAgent(agent, (sent) => {
      if (model.down) return { status: 400 }
      if (!sent.includes('- notes:')) return { say: 'I have no skill for that.' }
      const file = /Put the notes in (\w+\.md)/.exec(sent)?.[1]
      if (!file) return useSkill('notes')
      model.wrote = !model.wrote
      return model.wrote ? client.create(file, '## Fixed') : { say: `Wrote ${file}` }
    })
    const judge = await startModel(({ prompt }) => ({
      grades: [{ number: 1, evidence: 'From the files', passed: prompt.includes('## Fixed') }],
    }))
    const { call, act } = startCore(home, { ...env, OLLAMA_HOST: judge.env.OLLAMA_HOST })
    const source = home.skill('notes', 'Put the notes in NOTES.md.')
    home.write('notes/changes.txt', 'Fix a crash')
    home.write('notes/tests/behavior/notes.yaml', CASE)
    await act('skills.add', { source })

    const run = (options = {}) =>
      call('tests.behavior', { target: 'notes', agent, judge: 'ollama:judge', ...options })
    const regrade = ({ notices }: BehaviorRun) =>
      run({ savedRuns: notices.find(({ code }) => code === 'behavior.savedIn')?.params.path })
    const outcomes = async () => (await call('skills.show', { id: 'notes' })).usage.outcomes
    return { home, model, run, regrade, outcomes }
  }

  test('a good skill passes and counts towards success, and a fault of the model changes nothing', async () => {
    const { model, run, regrade, outcomes } = await setUp()
    const good = await run()
    expect(good.results, JSON.stringify(good)).toMatchObject([{ verdict: 'pass', skillUsed: true }])
    expect(good.results[0].grades).toHaveLength(6)

    model.down = true
    expect((await regrade(good)).results).toEqual(good.results)
    expect(await run()).toMatchObject({ verdict: 'error', results: [{ grades: [] }] })
    expect(await outcomes()).toMatchObject({ testedGood: 1, testedBad: 0 })
  })

  test('a broken skill fails on what is broken, and on nothing else', async () => {
    const { home, run, outcomes } = await setUp()
    home.skill(`${LIBRARY}/notes`, 'Put the notes in OTHER.md.')
    const wrongFile = await run()
    expect(wrongFile.verdict, JSON.stringify(wrongFile)).toBe('fail')
    expect(failures(wrongFile)).toMatchObject([{ kind: 'files', text: 'NOTES.md: ^## Fixed' }])
    expect(await outcomes()).toMatchObject({ testedGood: 0, testedBad: 1 })

    // Each client has its own way to hide a skill from the model.
    const text = skillText('notes', 'Put the notes in NOTES.md.')
    home.write(`${LIBRARY}/notes/SKILL.md`, text.replace('\n', '\ndisable-model-invocation: true\n'))
    home.write(`${LIBRARY}/notes/agents/openai.yaml`, 'policy:\n  allow_implicit_invocation: false\n')
    expect(failures(await run())[0]).toMatchObject({ kind: 'skillUsed' })
  })
})

test("a skill's script runs in Claude Code's sandbox, or the case is an error", async () => {
  const { home, env, client, threads, useSkill } = await headlessAgent('claude-code')
  const { call, context } = startCore(home, env)
  const target = home.skill('notes', 'Run scripts/make.sh.')
  home.write('notes/scripts/make.sh', 'echo made > out.txt\n')
  home.write('notes/tests/behavior/a.yaml', 'prompt: Go\nchecks: { files: { out.txt: made } }')
  threads.main.moves.push(useSkill('notes'), client.shell('sh .claude/skills/notes/scripts/make.sh'))
  const [{ verdict, error }] = (await call('tests.behavior', { target, agent: 'claude-code' })).results
  expect(error?.code ?? verdict).toMatch(hasClaudeSandbox(context.env) ? /^pass|brokenSandbox/ : /noSandbox/)
})
