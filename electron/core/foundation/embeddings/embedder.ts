import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Worker } from 'node:worker_threads'
import { causeOf } from '#shared/errors.ts'
import type { Environment, Paths } from '#core/foundation/disk/paths.ts'
import { bytesIfAny } from '#core/foundation/disk/read.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { modelFolder, modelStamp } from './folder.ts'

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
  readonly #env: Environment
  readonly #paths: Paths
  readonly #programs: string
  readonly #threads: (Thread | undefined)[] = []
  #failure: { stamp: string | undefined; cause: string } | undefined
  #hasWorked = false
  #isClosed = false

  constructor(env: Environment, paths: Paths, programs: string) {
    this.#env = env
    this.#paths = paths
    this.#programs = programs
  }

  get folder(): string {
    return modelFolder(this.#env, this.#paths)
  }

  /** Lets `doctor` tell of a crash in another process. That process gives up, and the next one tries again. */
  get #crashNote(): string {
    return join(this.#paths.state, 'embedding-crash')
  }

  /** Why the model's present files would not run, if any process has tried. */
  get failure(): string | undefined {
    const stamp = modelStamp(this.folder)
    if (this.#failure && this.#failure.stamp === stamp) return this.#failure.cause
    const [notedStamp, cause] = bytesIfAny(this.#crashNote)?.toString().split('\n') ?? []
    return notedStamp === stamp ? cause : undefined
  }

  /** Whether the model is there, and has not failed in this process. It does not load it. */
  get isAvailable(): boolean {
    const stamp = modelStamp(this.folder)
    return !this.#isClosed && stamp !== undefined && stamp !== this.#failure?.stamp
  }

  #noteCrash(stamp: string | undefined, cause: string): void {
    this.#failure = { stamp, cause }
    this.#hasWorked = false
    try {
      writeFileSync(this.#crashNote, `${stamp}\n${cause}`)
    } catch {
      // A full disk must not turn this into a failed search.
    }
  }

  /** A vector of length 1, or `undefined` without a working model. Each lane is a thread. */
  async embed(passage: Passage, lane = 0): Promise<Float32Array | undefined> {
    let thread = this.#threads[lane]
    if (!thread || thread.hasEnded) {
      if (!this.isAvailable) return undefined
      const { folder } = this
      const stamp = modelStamp(folder)
      const idleMs = lane === 0 ? IDLE_MS.firstLane : IDLE_MS.others
      thread = new Thread({ folder, programs: this.#programs }, idleMs, (error) =>
        this.#noteCrash(stamp, causeOf(error)),
      )
      this.#threads[lane] = thread
    }
    const vector = await thread.embed(passage)
    if (vector && !this.#hasWorked && this.isAvailable) {
      this.#hasWorked = true
      remove(this.#crashNote)
    }
    return vector
  }

  /** Lets the model go, and forgets that it has failed. */
  reset(): void {
    for (const thread of this.#threads) thread?.end()
    this.#failure = undefined
    remove(this.#crashNote)
  }

  close(): void {
    this.#isClosed = true
    for (const thread of this.#threads) thread?.end()
  }
}
