/** A change and the queries that follow it come in a burst, with gaps shorter than this. */
const GAP_MS = 150
const MOST_PATIENCE_MS = 1500

/** Tells background work when the window is not waiting for answers. A window that never rests holds it up only so long. */
export class Lull {
  #lastExchange = -Infinity
  #burstStart = -Infinity

  noteExchange(): void {
    const now = performance.now()
    if (now - this.#lastExchange > GAP_MS) this.#burstStart = now
    this.#lastExchange = now
  }

  readonly isNow = (): boolean => {
    const now = performance.now()
    return now - this.#lastExchange > GAP_MS || now - this.#burstStart > MOST_PATIENCE_MS
  }
}
