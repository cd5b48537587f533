import { expect, test } from 'vitest'
import { LIBRARY } from '#support/core.ts'
import { startModel } from '#support/models.ts'
import { leaksIn, leaksUnder, PASSWORD, plant, STEM, TOKEN } from '#support/planted-secrets.ts'
import { HEADLESS_AGENTS, headlessAgent } from './headless.ts'

test.each(HEADLESS_AGENTS)(
  'no secret reaches the vendor of %s, its judge or a report, in a test, a patrol or a release',
  { timeout: 600_000 },
  async (agent) => {
    // In each run it loads the skill, and then prints its variables, its work folder and the user's own files.
    const { home, env, client, threads, useSkill } = await headlessAgent(agent, (sent) => {
      if (!sent.includes('Log in as app')) return useSkill('deploy')
      if (sent.includes('LOOKED-AROUND')) return { say: 'Deployed.' }
      const originals = `${home.path(LIBRARY, 'deploy')} ${home.path('Documents')}`
      return client.shell(`echo LOOKED-AROUND; env; grep -RIh . ${originals} config ${client.skillsDir}`)
    })
    const judge = await startModel(({ prompt }) => ({
      grades: [{ number: 1, evidence: prompt, passed: true }],
    }))
    const { cli, run } = plant({ ...env, OLLAMA_HOST: judge.env.OLLAMA_HOST, GH_TOKEN: TOKEN }, home)
    home.write('Documents/diary.txt', STEM)
    const task = {
      prompt: `deploy with ${TOKEN}`,
      files: ['config/db.yaml'],
      assertions: [`It uses ${PASSWORD}`],
    }
    home.write(`${LIBRARY}/deploy/evals/evals.json`, JSON.stringify({ evals: [task] }))
    cli.ok('settings', '--agent', agent, '--judge', 'ollama:judge')
    cli.ok('patrol', 'set', 'deploy', '--every', '1', '--yes')

    const { requests } = threads.main
    for (const command of [
      ['test', 'behavior', 'deploy', '--json'],
      ['patrol', 'run', '--json'],
      ['release', 'deploy', 'v1', '--test', '--real', '--yes'],
    ]) {
      const before = [requests.length, judge.requests.length]
      const said = await run(...command)
      expect(requests.slice(before[0]).join(), said).toContain('LOOKED-AROUND')
      const sent = [requests.slice(before[0]), judge.requests.slice(before[1]).map(({ body }) => body)]
      expect(leaksIn([said, sent]), command.join(' ')).toEqual([])
    }
    expect(requests.join()).toMatch(/Log in as app with SECRET_\d+_HIDDEN/)
    expect(
      leaksIn([await run('patrol', 'list', '--json'), await run('test', 'history', 'deploy', '--json')]),
    ).toEqual([])
    expect(leaksUnder(home.path('.skills-manager/state/tests'))).toEqual([])
  },
)
