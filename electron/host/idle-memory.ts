import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const CHECK_MS = 100
const WORTH_COLLECTING_BYTES = 4e6
/** Buffers count too, of which V8 lets 64 MB pile up. */
const MOST_GROWTH_BYTES = 16e6

const heapSize = (): number => getHeapStatistics().total_physical_size

/**
 * V8 keeps the garbage of a pass over the library for as long as the app is open. This collects it once the process
 * is idle, and during long work whenever the process has grown by much. It is slower to hold up a `waiting` window.
 */
export function releaseMemory(
  stateNow: () => 'idle' | 'working' | 'waiting',
  alsoRelease?: () => void,
): void {
  let [settledHeap, settledSize] = [heapSize(), process.memoryUsage.rss()]
  setInterval(() => {
    const state = stateNow()
    const allowed = state === 'waiting' ? 2 * MOST_GROWTH_BYTES : MOST_GROWTH_BYTES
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
