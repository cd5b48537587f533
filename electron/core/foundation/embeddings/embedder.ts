import { join } from 'node:path'
import type { Worker } from 'node:worker_threads'
import { modelStamp } from './model.ts'

export interface Passage {
  text: string
  /** The rest is cut off. The time taken grows with the number of tokens. */
  tokens: number
}

/** The folders of the model and of the built programs. */
export interface Places {
  folder: string
  programs: string
}

/** A loaded model takes about 250 MB, and under a second to load again. The first lane waits for the next search. */
const IDLE_MS = { firstLane: 120_000, others: 2000 }

class Thread {
  readonly #worker: Promise<Worker>
  readonly #waiting: ((vector: Float32Array | undefined) => void)[] = []
  #idle: NodeJS.Timeout | undefined
  hasEnded = false

  constructor(places: Places, idleMs: number, onError: (error: Error) => void) {
    this.#worker = import('node:worker_threads').then(({ Worker }) => {
      const worker = new Worker(join(places.programs, 'embedder.cjs'), { workerData: places })
      return worker
        .on('error', onError)
        .on('exit', () => this.end())
        .on('message', (vector: Float32Array) => {
          this.#waiting.shift()?.(vector)
          if (this.#waiting.length > 0) return
          worker.unref()
          this.#idle = setTimeout(() => this.end(), idleMs).unref()
        })
    })
  }

  embed(passage: Passage): Promise<Float32Array | undefined> {
    clearTimeout(this.#idle)
    void this.#worker.then((worker) => {
      worker.ref()
      worker.postMessage(passage)
    })
    return new Promise((resolve) => this.#waiting.push(resolve))
  }

  end(): void {
    this.hasEnded = true
    clearTimeout(this.#idle)
    for (const resolve of this.#waiting.splice(0)) resolve(undefined)
    void this.#worker.then((worker) => worker.terminate())
  }
}

/** Runs the embedding model in threads of its own, which start when they are needed and end when they are idle. */
export class Embedder {
  readonly folder: string
  readonly #programs: string
  readonly #threads: (Thread | undefined)[] = []
  #failure: { stamp: string | undefined; cause: string } | undefined
  #isClosed = false

  constructor(folder: string, programs: string) {
    this.folder = folder
    this.#programs = programs
  }

  /** Why the model's present files would not run, if that has been tried. */
  get failure(): string | undefined {
    return this.#failure?.stamp === modelStamp(this.folder) ? this.#failure?.cause : undefined
  }

  /** Whether the model is there, and has not failed. It does not load it. */
  get isAvailable(): boolean {
    const stamp = modelStamp(this.folder)
    return !this.#isClosed && stamp !== undefined && stamp !== this.#failure?.stamp
  }

  /** A vector of length 1, or `undefined` without a working model. Each lane is a thread. */
  async embed(passage: Passage, lane = 0): Promise<Float32Array | undefined> {
    let thread = this.#threads[lane]
    if (!thread || thread.hasEnded) {
      if (!this.isAvailable) return undefined
      const stamp = modelStamp(this.folder)
      const idleMs = lane === 0 ? IDLE_MS.firstLane : IDLE_MS.others
      thread = new Thread(
        { folder: this.folder, programs: this.#programs },
        idleMs,
        ({ message }) => (this.#failure = { stamp, cause: message }),
      )
      this.#threads[lane] = thread
    }
    return thread.embed(passage)
  }

  close(): void {
    this.#isClosed = true
    for (const thread of this.#threads) thread?.end()
  }
}
