import { setImmediate, setTimeout } from 'node:timers/promises'
import { Refusal } from '#shared/errors.ts'
import type { Progress } from '#shared/model/app.ts'

export interface JobOptions {
  signal?: AbortSignal
  /** Nobody started it, so it must ask nobody anything. */
  unattended?: boolean
  onProgress?: (progress: Progress) => void
  /** It rests between steps for as long as this says so. */
  givesWay?: (job: Job) => boolean
}

const SLICE_MS = 25

/** Milliseconds since the process began. Unlike `performance.now()`, it has Node load nothing. */
export const uptime = (): number => process.uptime() * 1000

/** One command while it runs. Long loops call `step`, which keeps the process answering other commands. */
export class Job {
  readonly #options: JobOptions
  readonly #stages = new Set<Progress['stage']>()
  #sliceStart = uptime()

  constructor(options: JobOptions = {}) {
    this.#options = options
  }

  get signal(): AbortSignal | undefined {
    return this.#options.signal
  }

  get isUnattended(): boolean {
    return this.#options.unattended ?? false
  }

  report(stage: Progress['stage'], done: number, total: number): void {
    this.#stages.add(stage)
    this.#options.onProgress?.({ stage, done, total })
  }

  hasReported(stage: Progress['stage']): boolean {
    return this.#stages.has(stage)
  }

  throwIfCancelled(): void {
    if (this.#options.signal?.aborted) throw new Refusal('error.cancelled')
  }

  async step(stage: Progress['stage'], done: number, total: number): Promise<void> {
    if (uptime() - this.#sliceStart < SLICE_MS) return
    this.report(stage, done, total)
    await setImmediate()
    while (this.#options.givesWay?.(this) && !this.signal?.aborted) await setTimeout(SLICE_MS)
    this.throwIfCancelled()
    this.#sliceStart = uptime()
  }
}
