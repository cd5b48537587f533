import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { HEADLESS_AGENTS, headlessAgent } from './headless.ts'

test.each(HEADLESS_AGENTS)(
  'skill-tester passes all four layers in %s',
  async (agent) => {
    // The model knows no command but those that the loaded skill tells it.
    const { home, env, useSkill } = await headlessAgent(agent, (sent) => {
      const commands = sent.match(/skills-manager (?:lint|test \w+) SKILL/g)
      if (commands) return { say: commands.join('\n') }
      return sent.includes('- skill-tester') ? useSkill('skill-tester') : { say: 'No idea.' }
    })
    const { act, call } = startCore(home, env)
    await act('tests.addTester')
    expect(await call('lint.run', { targets: ['skill-tester'], strict: true })).toEqual([])

    const report = await call('tests.all', { target: 'skill-tester', agent, repeats: 1 })
    expect(report.runs.map(({ layer, verdict }) => `${layer} ${verdict}`)).toEqual([
      'trigger pass',
      'behavior pass',
      'benchmark pass',
    ])
    expect(report.runs[2].arms.map(({ passRate }) => passRate.mean)).toEqual([1, 0])
  },
  300_000,
)
