import { setTimeout } from 'node:timers/promises'

/** A change and the queries that follow it come in a burst, with gaps shorter than this. */
const GAP_MS = 150
const MOST_PATIENCE_MS = 1500
/** After this, the person has probably stopped to read. */
const REST_MS = 3000

/** Tells background work when the window is not waiting for answers. A window that never rests holds it up only so long. */
export class Lull {
  /** Resolves when all the work given to `defer` is done. */
  deferred: Promise<void> = Promise.resolve()
  #lastExchange = -Infinity
  #burstStart = -Infinity

  readonly #hasOpenCalls: () => boolean

  constructor(hasOpenCalls: () => boolean) {
    this.#hasOpenCalls = hasOpenCalls
  }

  get isLong(): boolean {
    return !this.#hasOpenCalls() && performance.now() - this.#lastExchange > REST_MS
  }

  get hasLongCall(): boolean {
    return this.#hasOpenCalls() && this.isNow()
  }

  /** Does the work at the next lull, after any that was deferred before it. */
  readonly defer = (work: () => Promise<void>): void => {
    this.deferred = this.deferred
      .then(async () => {
        while (!this.isNow()) await setTimeout(GAP_MS / 3)
        await work()
      })
      .catch((error: unknown) => console.error('Deferred work failed:', error))
  }

  noteExchange(): void {
    const now = performance.now()
    if (now - this.#lastExchange > GAP_MS) this.#burstStart = now
    this.#lastExchange = now
  }

  readonly isNow = (): boolean => {
    const now = performance.now()
    const isOver = !this.#hasOpenCalls() && now - this.#lastExchange > GAP_MS
    return isOver || now - this.#burstStart > MOST_PATIENCE_MS
  }
}
