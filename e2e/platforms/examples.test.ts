import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { BIN, cliEnvironment } from '#support/cli.ts'
import { Home, skillText } from '#support/home.ts'
import { startModel, TEST_KEY } from '#support/models.ts'

const ROOT = join(import.meta.dirname, '..', '..')
const example = (name: string) => readFileSync(join(ROOT, 'docs', 'examples', name), 'utf8')

const DRAFTS = {
  shouldTrigger: ['Deploy the release to the production cluster'],
  shouldNotTrigger: ['Bake sourdough bread'],
  behavior: [{ prompt: 'Ship it', expectedOutput: 'It is shipped', assertions: ['Says SHIPPED'] }],
}

/** Prints as Claude Code does. It loads the skill if it has one, and answers with the skill's last line. */
const AGENT = String.raw`
if said=$(tail -n 1 .claude/skills/deploy/SKILL.md); then
  echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"Skill","input":{"skill":"deploy"}}]}}'
  echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c"}]}}'
fi
printf '{"type":"result","subtype":"success","num_turns":2,"total_cost_usd":0.01,"result":"Answer: %s"}\n' "$said"`

/** A repository with a skill whose cases a model drafted, and one that has only outlines. */
async function authorsRepository() {
  const home = new Home()
  const model = await startModel(({ system, prompt }) => {
    if (system.startsWith('You draft')) return DRAFTS
    if (!system.startsWith('You grade')) return { reasoning: 'Alike', winner: 'tie' }
    const { answer, assertions } = JSON.parse(prompt)
    return {
      grades: assertions.map(({ number }) => ({
        number,
        evidence: answer,
        passed: answer.includes('SHIPPED'),
      })),
    }
  })
  const programs = { 'skills-manager': `exec '${process.execPath}' '${BIN}' "$@"`, claude: AGENT }
  for (const [name, script] of Object.entries(programs))
    chmodSync(home.write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755)
  const { ANTHROPIC_BASE_URL } = model.env
  const base = {
    ANTHROPIC_BASE_URL,
    SKILLS_MANAGER_OFFLINE: '',
    PATH: home.path('bin') + delimiter + home.env.PATH,
  }
  const shell = async (script: string, env = {}) => {
    const child = spawn('bash', ['-e', '-c', `exec 2>&1\n${script}`], {
      cwd: home.path('repo'),
      env: cliEnvironment(home, { ...base, ...env }),
    })
    const [out, [code]] = await Promise.all([text(child.stdout), once(child, 'close')])
    return { code, out }
  }
  const write = (body: string) =>
    home.write(
      'repo/skills/deploy/SKILL.md',
      skillText('deploy', body, 'Deploy a release to the production cluster.'),
    )
  write('SHIPPED')
  home.skill('repo/skills/notes')
  const drafted = await shell(
    'git init -q; skills-manager test gen ./skills/notes --save; skills-manager test gen ./skills/deploy --save --model claude-haiku-4-5',
    { ANTHROPIC_API_KEY: TEST_KEY },
  )
  expect(drafted.code, drafted.out).toBe(0)
  return { home, shell, write }
}

test("the workflow's own commands pass on drafted cases, and fail on a broken skill", async () => {
  const { home, shell, write } = await authorsRepository()
  const workflow = parse(example('skills-workflow.yml'))
  /** With only the secret set, as GitHub would run it. The steps that install programs are left out. */
  const runJob = async (name: string, layer = '') => {
    const known = { 'secrets.ANTHROPIC_API_KEY': TEST_KEY, 'matrix.layer': layer }
    const filled = (value: string) =>
      value.replaceAll(
        /\$\{\{ (\S+)(?: \|\| '(.*)')? \}\}/g,
        (_, key, fallback = '') => known[key] ?? fallback,
      )
    const steps = workflow.jobs[name].steps.filter(({ run }) => run?.includes('skills-manager '))
    let printed = ''
    for (const { run, env } of steps) {
      const variables = Object.entries<string>({ ...workflow.env, ...env }).map(([key, value]) => [
        key,
        filled(value),
      ])
      const { code, out } = await shell(filled(run), Object.fromEntries(variables))
      printed += out
      if (code !== 0) return `failed: ${printed}`
    }
    return `passed: ${printed}`
  }

  expect(await runJob('pull-request')).toMatch(/^passed[^]*trigger: /)
  for (const layer of workflow.jobs.nightly.strategy.matrix.layer) {
    expect(await runJob('nightly', layer)).toMatch(new RegExp(`^passed[^]*${layer}: PASS`))
    expect(home.read('repo/results/deploy.xml')).toContain(layer)
  }
  write('See [this](gone.md).')
  expect(await runJob('pull-request')).toMatch(/^failed[^]*gone\.md/)
  expect(await runJob('nightly', 'behavior')).toMatch(/^failed[^]*behavior: FAIL/)
})

test('the pytest and Vitest examples pass a sound skill, skip outlines and fail a broken skill', async () => {
  const { home, shell } = await authorsRepository()
  home.skill('repo/skills/notes', 'See [this](gone.md).')
  home.write('repo/test_skills.py', example('test_skills.py'))
  home.write('repo/skills.test.ts', example('skills.example.ts'))
  home.link('repo/node_modules/vitest', join(ROOT, 'node_modules', 'vitest'))

  const python = await shell('pytest -v')
  expect(python.out).toMatch(
    /test_lint\[deploy\] PASSED[^]*test_lint\[notes\] FAILED[^]*test_trigger\[notes\] SKIPPED[^]* 1 failed/,
  )
  const vitest = await shell(`'${process.execPath}' node_modules/vitest/vitest.mjs run`, { NO_COLOR: '1' })
  expect(vitest.out).toMatch(/notes > lint[^]*1 failed \| 2 passed \| 1 skipped/)
})
