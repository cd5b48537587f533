import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { chanceOfErrors } from '#core/foundation/base/statistics.ts'
import { HOUR_MS } from '#core/services/candidates/canary.ts'
import { logCalls } from '#support/calls.ts'
import { NOW, refusal, startCore } from '#support/core.ts'
import { writeRunnable } from '#support/runnable.ts'
import { writeUse } from '#support/trials.ts'

const id = 'alpha'
const FAILED = { status: 'failed', error: 'crash' } as const

async function start() {
  const core = startCore()
  const handler = "if (input.text) throw new Error('broken')\nreturn {}"
  await core.act('skills.add', { source: writeRunnable(core.home, `source/${id}`, { handler }) })
  await core.act('runnables.trust', { id })
  const log = (count: number, call = {}) => logCalls(core.context, id, count, call)
  const alerts = async () => (await core.call('insights.get', {})).healthAlerts
  return { ...core, log, alerts }
}

test('a real call is found by its request id', async () => {
  const { call } = await start()
  const { requestId } = await call('runnables.run', { id, input: { text: 'x' } })
  expect(await call('health.call', { requestId })).toMatchObject({ skill: id, version: '1.0.0', ...FAILED })
  await expect(call('health.call', { requestId: 'none' })).rejects.toMatchObject(refusal('error.noSuchCall'))
})

test('figures are by version and day, of the calls that reached the code', async () => {
  const { call, log } = await start()
  log(5, { ...FAILED, at: NOW - 8 * DAY_MS })
  log(100, { at: NOW - DAY_MS })
  log(2, { version: '1.1.0' })
  log(1, { version: '1.1.0', ...FAILED })
  log(1, { version: '1.1.0', degraded: true, error: 'timeout', milliseconds: 900 })
  log(3, { status: 'rejected', error: 'input' })
  log(2, { status: 'pending' })

  const [health] = await call('health.list', {})
  expect(health).toMatchObject({ calls: 104, succeeded: 102, rejected: 3, pending: 2 })
  expect(health?.errors).toEqual({ crash: 1, timeout: 1 })
  expect(health?.daily.map(({ calls }) => calls)).toEqual([0, 0, 0, 0, 0, 100, 4])
  expect(health?.versions).toMatchObject([
    { version: '1.1.0', successRate: 0.5, degraded: 1, failed: 1, p95Milliseconds: 900 },
    { version: '1.0.0', successRate: 1, p95Milliseconds: 95 },
  ])
})

test('a jump in errors is an alert for a day, and a couple of errors is not', async () => {
  const { log, alerts, clock } = await start()
  log(200, { at: NOW - 2 * DAY_MS })
  log(4, FAILED)
  log(50, { status: 'rejected', error: 'input' })
  expect(await alerts()).toEqual([])
  log(1, { degraded: true })
  expect(await alerts()).toMatchObject([{ skill: id, kind: 'errors' }])
  clock.now += DAY_MS
  expect(await alerts()).toEqual([])
})

test('the usual rate of errors is no alert, and a busy day does not hide a bad hour', async () => {
  const { log, alerts } = await start()
  for (const at of [NOW - 2 * DAY_MS, NOW - 3 * HOUR_MS]) {
    log(900, { at })
    log(100, { at, ...FAILED })
  }
  expect(await alerts()).toEqual([])
  log(10, FAILED)
  expect(await alerts()).toHaveLength(1)
})

test("the chance of errors is Fisher's: the lady tasting tea", () => {
  expect(chanceOfErrors({ calls: 4, errors: 3 }, { calls: 4, errors: 1 })).toBeCloseTo(17 / 70)
})

test('a run is one use, also after an agent has loaded the skill, and ratings outweigh runs', async () => {
  const { log, list, home, link, act } = await start()
  const signals = async () => (await list())[0]?.signals
  await link([id], ['claude-code'])
  writeUse(home, 'shop', `.claude/skills/${id}`, NOW - 60_000)
  log(1, FAILED)
  log(5, { status: 'pending' })
  expect(await signals()).toMatchObject({ usage: { raw: 1 }, success: { raw: 0 } })

  log(1000)
  for (let count = 0; count < 3; count++) await act('skills.rate', { id, rating: 'bad' })
  const after = await signals()
  expect(after?.usage.raw).toBe(1001)
  expect(after?.success.raw).toBeLessThan(0.5)
})
