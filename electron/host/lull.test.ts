import { expect, onTestFinished, test, vi } from 'vitest'
import { Lull } from './lull.ts'

test('deferred work waits for the window to have its answers, and one failure does not stop the rest', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {})
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0)
  onTestFinished(() => void vi.restoreAllMocks())
  let isAsking = true
  const lull = new Lull(() => isAsking)
  lull.noteExchange()
  const done: string[] = []
  lull.defer(() => Promise.reject(new Error('No room')))
  lull.defer(async () => void done.push('indexed'))
  await vi.waitFor(() => expect(clock.mock.calls.length).toBeGreaterThan(3))
  expect(done).toEqual([])

  isAsking = false
  clock.mockReturnValue(200)
  await lull.deferred
  expect([done, logged.mock.calls.length]).toEqual([['indexed'], 1])
})
