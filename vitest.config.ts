import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

const common = { setupFiles: ['test-support/require-sandbox.ts'], testTimeout: 120_000, hookTimeout: 300_000 }

const RANDOM_WALKS = 'electron/**/random-*.test.ts'

/** These keep a core busy: they load the embedding model, or simulate thousands of runs. */
const HEAVY = [
  '{electron,e2e/cli}/**/{embeddings,by-meaning,fit}.test.ts',
  'electron/core/services/matcher/find.test.ts',
  'electron/core/features/{regression/gate,testing/benchmark/conclusion}.test.ts',
]

export default defineConfig({
  test: {
    // Left to itself, Vitest keeps one core free, which of two is half.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...common,
          name: 'core',
          include: ['{shared,electron,renderer,scripts,benchmarks,e2e/cli}/**/*.test.ts'],
          exclude: [RANDOM_WALKS, ...HEAVY],
          // These tests often wait for the disk or a child process, so one more worker keeps the cores busy.
          maxWorkers: availableParallelism() + 1,
          // The core has no globals, so test files can share what a worker has loaded.
          isolate: false,
        },
      },
      { test: { ...common, name: 'heavy', include: HEAVY } },
      { test: { ...common, name: 'faults', include: ['e2e/faults/*.test.ts', RANDOM_WALKS] } },
      { test: { ...common, name: 'clients', include: ['e2e/clients/*.test.ts'] } },
      { test: { ...common, name: 'platforms', include: ['e2e/platforms/*.test.ts'] } },
      { test: { ...common, name: 'ollama', testTimeout: 600_000, include: ['e2e/ollama/*.test.ts'] } },
      { test: { ...common, name: 'data', include: ['e2e/data/**/*.test.ts'] } },
    ],
  },
})
