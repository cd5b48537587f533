import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { codesOf, LIBRARY, startCore } from '#support/core.ts'
import { HEADLESS_AGENTS, headlessAgent } from './headless.ts'

test.for(HEADLESS_AGENTS)(
  '%s: a good skill wins, and a broken one does not',
  { timeout: 600_000 },
  async (agent) => {
    // The stand-in has no greeting of its own: it says what the skill's text, as the client passed it on, tells it to.
    const { home, env, useSkill } = await headlessAgent(agent, (sent) => {
      if (!sent.includes('- greet:')) return { say: 'Hello' }
      const word = /Greet with the word (\w+)/.exec(sent)?.[1]
      return word ? { say: word } : useSkill('greet')
    })
    const { call, act } = startCore(home, env)
    const source = home.skill('greet', 'Greet with the word AHOY.')
    home.write(
      'greet/tests/behavior/sailor.yaml',
      'prompt: Greet a sailor.\nchecks: { skillUsed: true, outputMatches: AHOY }\n',
    )
    await act('skills.add', { source })
    const benchmark = (options = {}) =>
      call('tests.benchmark', { target: 'greet', agent, repeats: 4, ...options })

    const good = await benchmark()
    expect(good, JSON.stringify(good)).toMatchObject({
      verdict: 'pass',
      conclusion: 'better',
      model: expect.any(String),
      arms: [{ passRate: { mean: 1 } }, { passRate: { mean: 0 } }],
    })
    expect(codesOf(good.notices)).not.toContain('benchmark.errors')
    expect(JSON.parse(readFileSync(good.file, 'utf8')).runs).toHaveLength(8)

    home.skill(`${LIBRARY}/greet`, 'Greet with the word BOO.')
    const broken = await benchmark()
    expect(broken).toMatchObject({ conclusion: 'no-clear-difference', retire: false, previousModel: null })
    expect(codesOf(broken.analysis)).toContain('benchmark.alwaysFails')

    const regression = await benchmark({ against: 1 })
    expect(regression).toMatchObject({ verdict: 'fail', conclusion: 'worse' })
    for (const result of regression.arms[0].results) {
      expect(result.output).toBe('BOO')
      expect(result.grades.filter(({ passed }) => !passed)).toMatchObject([{ kind: 'outputMatches' }])
    }
  },
)
