import { once } from 'node:events'
import { join } from 'node:path'
import type { Worker } from 'node:worker_threads'
import type { Progress } from '#shared/model/app.ts'
import { Job } from './job.ts'

/**
 * Work on one item, which either thread may do. It uses no open database, takes and gives plain data, and leaves
 * nothing behind if it throws. `app/shared-tasks.ts` lists every task.
 */
export interface Task<Input, Output> {
  name: string
  run: (input: Input) => Output
  /** Removes what a run has made, whole or in part. A thread that dies cannot say how far it came. */
  takeBack?: (input: Input) => void
}

export interface Order<Input> {
  task: string
  inputs: Input[]
  /** The position of the first input that neither thread has taken. */
  next: Int32Array
}

/** With fewer, the work is done before a second thread has started. */
export const SKILLS_WORTH_A_THREAD = 150

/** By position. An item that threw has none. */
type Outputs<Output> = Map<number, Output>

function* take<Input>({ inputs, next }: Order<Input>): Generator<[number, Input]> {
  for (let index; (index = Atomics.add(next, 0, 1)) < inputs.length;) yield [index, inputs[index] as Input]
}

/** The second thread's part. `undefined` if it came too late to take anything. */
export async function fillOrder<Input, Output>({ run }: Task<Input, Output>, order: Order<Input>) {
  const job = new Job()
  let outputs: Outputs<Output> | undefined
  for (const [index, input] of take(order)) {
    outputs ??= new Map()
    try {
      outputs.set(index, run(input))
    } catch {
      // An error would lose its class and code on the way, so the main thread tries this item itself.
    }
    // What is held weakly, such as a file's bytes, is let go only between turns of the event loop.
    await job.step('skills', index, order.inputs.length)
  }
  return outputs
}

/** A worker thread for one large operation. Until it is up, or if it fails, the main thread does everything. */
export class SecondThread {
  readonly #programs: string
  #worker: Worker | undefined
  #ended: Promise<unknown> | undefined

  constructor(programs: string) {
    this.#programs = programs
  }

  get isStarted(): boolean {
    return this.#worker !== undefined
  }

  /** It takes about as long as a new process, so call it early, and only for much work. */
  start(): void {
    if (this.#worker) return
    const { Worker } = process.getBuiltinModule('node:worker_threads')
    const worker = new Worker(join(this.#programs, 'second-thread.cjs'))
    this.#ended = new Promise((resolve) => worker.on('error', () => {}).on('exit', resolve))
    this.#worker = worker
  }

  /**
   * Runs the task on every input, in no fixed order. The main thread joins in after `meanwhile`. However this ends,
   * nothing is still under way.
   */
  async share<Input, Output>(
    task: Task<Input, Output>,
    inputs: Input[],
    { job, stage, meanwhile }: { job: Job; stage: Progress['stage']; meanwhile?: () => Promise<void> },
  ): Promise<Output[]> {
    const order = { task: task.name, inputs, next: new Int32Array(new SharedArrayBuffer(4)) }
    const own: Outputs<Output> = new Map()
    const waiting = new AbortController()
    const answer = this.#send<Input, Output>(order, waiting.signal)
    let [takenHere, others]: [number, Outputs<Output>?] = [0]
    try {
      await meanwhile?.()
      for (const [index, input] of take(order)) {
        takenHere++
        own.set(index, task.run(input))
        await job.step(stage, index, inputs.length)
      }
    } finally {
      const taken = Math.min(Atomics.exchange(order.next, 0, inputs.length), inputs.length)
      if (taken > takenHere) others = await answer
      waiting.abort()
    }
    for (const [index, output] of others ?? []) own.set(index, output)
    return inputs.map((input, index) => {
      if (own.has(index)) return own.get(index) as Output
      if (!others) task.takeBack?.(input)
      return task.run(input)
    })
  }

  /** For one long call that cannot pause. The main thread makes it only if the second cannot. */
  async runAside<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    this.start()
    const order = { task: task.name, inputs: [input], next: new Int32Array(new SharedArrayBuffer(4)) }
    const outputs = await this.#send<Input, Output>(order).finally(() => this.end())
    return outputs?.has(0) ? (outputs.get(0) as Output) : task.run(input)
  }

  async #send<Input, Output>(
    order: Order<Input>,
    signal?: AbortSignal,
  ): Promise<Outputs<Output> | undefined> {
    if (!this.#worker) return undefined
    const answer = once(this.#worker, 'message', { signal })
    this.#worker.postMessage(order)
    return Promise.race([
      answer.then(([outputs]) => outputs as Outputs<Output>),
      this.#ended?.then(() => undefined),
    ]).catch(() => undefined)
  }

  end(): void {
    void this.#worker?.terminate()
    this.#worker = undefined
  }
}
