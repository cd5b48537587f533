import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'
import { openCore } from '#core/index.ts'
import { Home } from './home.ts'

/** Noon on the day of the transcript fixtures. */
export const NOW = Date.parse('2026-12-31T12:00:00Z')

const PROGRAMS = fileURLToPath(new URL('../out/main', import.meta.url))

export const LIBRARY = '.skills-manager/skills'

/** The real core on a home of its own, with a clock that the test can move. */
export function startCore(home = new Home(), env = {}) {
  const clock = { now: NOW }
  const core = openCore({
    env: { ...home.env, ...env },
    via: 'cli',
    programs: PROGRAMS,
    now: () => clock.now,
  })
  onTestFinished(core.close)
  const { call, context, close } = core

  /** Runs a change with a person's consent, and expects it to happen. */
  const act = async (name, input = {}) => {
    const result = await call(name, { confirm: true, ...input })
    expect(result.status, JSON.stringify(result.plan.conflicts)).toBe('applied')
    return result.plan
  }

  /** Adds plain skills of these names to the library. */
  const addSkills = async (...names: string[]) => {
    for (const name of names) home.skill(`source/${name}`)
    await act('skills.add', { source: home.path('source'), skills: names })
  }

  /** Makes a preset of these skills, and applies it. */
  const link = async (ids: string[], tools: string[], options = {}) => {
    const name = `preset-${(await call('presets.list', {})).length}`
    await act('presets.create', { name, ids })
    return call('targets.apply', { presets: [name], tools, confirm: true, ...options })
  }

  const list = async () => {
    await call('app.scan', {})
    return call('skills.list', {})
  }

  return { home, clock, core, call, context, close, act, addSkills, link, list }
}

export const codesOf = (messages: { code: string }[]) => messages.map(({ code }) => code)

/** Matches a refusal with this message code. */
export const refusal = (code: string, params = {}) => ({ said: { code, params } })

export const CARD = {
  title: 'Drain first',
  scenario: 'A rolling restart',
  problem: 'Requests were dropped',
  rootCause: 'Nothing drained the node',
  solution: 'Drain, then restart',
  antiPattern: 'Killing the process',
  source: 'An outage review',
}
