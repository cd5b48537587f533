import { startModel, type ModelRequest } from '#support/models.ts'
import { test as base } from './app.ts'

/** Adds `model`, which starts a scripted model on loopback for one test. */
export const test = base.extend<{
  model: (answer: (request: ModelRequest) => unknown) => ReturnType<typeof startModel>
}>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  model: async ({}, provide) => {
    const closers: (() => void)[] = []
    await provide((answer) => startModel(answer, (close) => closers.push(close)))
    for (const close of closers) close()
  },
})
