import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const CHECK_MS = 100
const WORTH_COLLECTING_BYTES = 4e6
/** Buffers count too, of which V8 lets 64 MB pile up. */
const MOST_GROWTH_BYTES = 16e6

const heapSize = (): number => getHeapStatistics().total_physical_size

/**
 * V8 keeps the garbage of a pass over the library for as long as the app is open. This collects it once the process
 * is idle, and during long work whenever the process has grown by much. Each collection takes about
 * 100 ms, so it is slow to hold up a window that is `in use`.
 */
export function releaseMemory(stateNow: () => 'idle' | 'working' | 'in use', alsoRelease?: () => void): void {
  let [settledHeap, settledSize] = [heapSize(), process.memoryUsage.rss()]
  setInterval(() => {
    const state = stateNow()
    const allowed = state === 'in use' ? 4 * MOST_GROWTH_BYTES : MOST_GROWTH_BYTES
    const hasGarbage = state === 'idle' && heapSize() - settledHeap >= WORTH_COLLECTING_BYTES
    if (!hasGarbage && process.memoryUsage.rss() - settledSize < allowed) return
    alsoRelease?.()
    setFlagsFromString('--expose-gc')
    // Only this flavour also hands the emptied pages back to the system.
    runInNewContext("gc({ type: 'major', flavor: 'last-resort' })")
    settledSize = process.memoryUsage.rss()
    settledHeap = state === 'idle' ? heapSize() : Math.min(settledHeap, heapSize())
  }, CHECK_MS).unref()
}
