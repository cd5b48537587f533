// The worker thread that takes a share of a large operation. See `foundation/base/second-thread.ts`.
import { enableCompileCache } from 'node:module'

// Electron only warns of a rejection, and the main thread would wait for ever.
process.on('unhandledRejection', (error) => {
  throw error
})
// Electron would take a skill's `.asar` file for a folder.
process.noAsar = true
// A thread does not inherit the cache, which halves the time that the rest takes to load.
enableCompileCache()
void import('./shared-tasks.ts').then(({ takeOrders }) => takeOrders())
