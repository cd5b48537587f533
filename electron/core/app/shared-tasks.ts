import { parentPort } from 'node:worker_threads'
import { fillOrder, type Order, type Task } from '#core/foundation/base/second-thread.ts'
import { COPY } from '#core/foundation/trees/copy.ts'
import { LINK } from '#core/kernel/journal/steps.ts'
import { INSPECT } from '#core/features/library/inspect.ts'
import { INTEGRITY } from './doctor/integrity.ts'

const TASKS: Task<never, unknown>[] = [INSPECT, COPY, LINK, INTEGRITY]

/** A large add waits for this thread to be up, so what it does not need is loaded when asked for. */
const LATER_TASKS: Record<string, () => Promise<Task<never, unknown>>> = {
  'find-alarms': async () => (await import('#core/features/false-alarms/in-skill.ts')).FIND_ALARMS,
  'plan-hand-back': async () => (await import('./homes/independent-copy.ts')).PLAN_HAND_BACK,
}

async function fill(order: Order<never>): Promise<void> {
  const task = TASKS.find(({ name }) => name === order.task) ?? (await LATER_TASKS[order.task]?.())
  const outputs = task && (await fillOrder(task, order))
  if (outputs) parentPort?.postMessage(outputs)
}

export function takeOrders(): void {
  parentPort?.on('message', (order: Order<never>) => void fill(order))
}
