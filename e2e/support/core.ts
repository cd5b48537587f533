import { onTestFinished } from 'vitest'
import { openCore } from '#core/index.ts'
import { Home } from './home.ts'

/** Noon on the day of the transcript fixtures. */
export const NOW = Date.parse('2026-12-31T12:00:00Z')

/** The real core on a home of its own, with a clock that the test can move. */
export function startCore(home = new Home(), env = {}) {
  const clock = { now: NOW }
  const core = openCore({ env: { ...home.env, ...env }, via: 'cli', now: () => clock.now })
  onTestFinished(core.close)
  return { home, clock, call: core.call, context: core.context, close: core.close }
}
