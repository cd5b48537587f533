import { Worker } from 'node:worker_threads'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startCore } from '#support/core.ts'
import { checkIntegrity } from './integrity.ts'

test('the app checks a large database on the second thread, not at every change, and still finds a fault', async () => {
  const { context, clock } = startCore()
  const { db } = context
  const app = { ...context, via: 'app' as const }
  db.exec(`CREATE TABLE large (bytes CHECK (bytes IS NOT 'bad'));
    INSERT INTO large VALUES (zeroblob(11e6)); PRAGMA wal_checkpoint(TRUNCATE)`)
  const [sent, get] = [vi.spyOn(Worker.prototype, 'postMessage'), vi.spyOn(Object.getPrototypeOf(db), 'get')]
  onTestFinished(() => void vi.restoreAllMocks())

  expect([await checkIntegrity(app), await checkIntegrity(app)]).toEqual(['ok', 'ok'])
  expect(sent).toHaveBeenCalledTimes(1)
  expect(get).not.toHaveBeenCalled()

  db.exec(`PRAGMA ignore_check_constraints = ON; INSERT INTO large VALUES ('bad');
    PRAGMA ignore_check_constraints = OFF`)
  expect(await checkIntegrity(context)).toContain('large')
  clock.now += 11 * 60_000
  expect(await checkIntegrity(app)).toContain('large')
  expect(await checkIntegrity(app)).toContain('large')
})
