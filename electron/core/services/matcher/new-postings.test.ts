import { expect, test } from 'vitest'
import { Database } from '#core/foundation/db/database.ts'
import { NewPostings } from './new-postings.ts'

test('postings that were set aside come back as if all had been held', () => {
  const [held, setAside] = [40_000, 5000].map((mostHeld) => {
    const index = new Database(':memory:', [])
    const added = new NewPostings(index, mostHeld)
    for (let slot = 0; slot < 20; slot++)
      added.add(
        Int32Array.from(
          { length: 2000 },
          (_, at) => Math.imul(at + (slot % 7), 0x9e3779b1) + (at % 2) * slot,
        ),
      )
    const buckets = Array.from(added.byBucket(), ([bucket, postings]) => `${bucket}: ${postings.join()}`)
    index.close()
    return buckets.join()
  })
  expect(held.length).toBeGreaterThan(400_000)
  expect(setAside).toBe(held)
})
