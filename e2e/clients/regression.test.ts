import { expect, test } from 'vitest'
import { Budget } from '#core/services/models/budget.ts'
import { lintCandidate, regressForReal } from '#core/features/regression/regress.ts'
import { subjectOf } from '#core/features/testing/common/subject.ts'
import { LIBRARY, startCore } from '#support/core.ts'
import { headlessAgent } from './headless.ts'

test(
  'L3 on Claude Code: a candidate passes its own case, and breaks that of a skill that depends on it',
  { timeout: 600_000 },
  async () => {
    // The stand-in says what the text of fetch-data, as the client passed it on, tells it to.
    const { home, env, useSkill } = await headlessAgent('claude-code', (sent) => {
      const format = /Give the prices as (\w+)/.exec(sent)?.[1]
      return format ? { say: format } : useSkill('fetch-data')
    })
    const { call, act, context } = startCore(home, env)
    home.skill('source/fetch-data', 'Give the prices as CSV.')
    home.write(
      'source/fetch-data/tests/behavior/json.yaml',
      'prompt: Fetch prices.\nchecks: { skillUsed: true, outputMatches: JSON }\n',
    )
    home.skill('source/report', 'Run the `fetch-data` skill first, then read its CSV output.')
    home.write(
      'source/report/tests/behavior/csv.yaml',
      'prompt: Write the report.\nchecks: { outputMatches: CSV }\n',
    )
    await act('skills.add', { source: home.path('source'), skills: ['fetch-data', 'report'] })

    const subject = await subjectOf(context, 'fetch-data')
    const text = home.read(`${LIBRARY}/fetch-data/SKILL.md`).replace('CSV', 'JSON')
    const soFar = await lintCandidate(context, subject, text)
    const regression = await regressForReal(
      context,
      subject,
      text,
      { agent: 'claude-code' },
      new Budget(5),
      soFar,
    )
    expect(regression, JSON.stringify(regression)).toMatchObject({
      verdict: 'fail',
      comparisons: [
        { layer: 'real', skill: 'fetch-data', verdict: 'pass', cases: [{ current: 0, candidate: 1 }] },
        { layer: 'real', skill: 'report', verdict: 'fail', cases: [{ current: 1, candidate: 0 }] },
      ],
    })
    for (const target of ['fetch-data', 'report']) expect(await call('tests.history', { target })).toEqual([])
    expect(context.db.all('SELECT * FROM sm_case_outcomes')).toEqual([])
  },
)

test(
  'a check before a release runs the last release and the live skill on Claude Code',
  { timeout: 600_000 },
  async () => {
    const { home, env, useSkill } = await headlessAgent('claude-code', (sent) => {
      const format = /Give the prices as (\w+)/.exec(sent)?.[1]
      return format ? { say: format } : useSkill('fetch-data')
    })
    const { call, act } = startCore(home, env)
    home.write(
      'source/fetch-data/tests/behavior/json.yaml',
      'prompt: Fetch prices.\nchecks: { outputMatches: JSON }\n',
    )
    await act('skills.add', { source: home.skill('source/fetch-data', 'Give the prices as CSV.') })
    await act('releases.create', { id: 'fetch-data', tag: 'v1' })
    const text = home.read(`${LIBRARY}/fetch-data/SKILL.md`).replace('CSV', 'JSON')
    await act('zones.revise', { id: 'fetch-data', text, reason: 'Easier to read' })

    const input = { id: 'fetch-data', before: { kind: 'release' }, real: true, agent: 'claude-code' }
    expect(await call('checks.plan', input)).toMatchObject({ agentRuns: 6 })
    const { regression } = await call('checks.run', input)
    expect(regression, JSON.stringify(regression)).toMatchObject({
      verdict: 'pass',
      comparisons: [{ layer: 'real', cases: [{ current: 0, candidate: 1 }] }],
    })
  },
)
