import { parentPort } from 'node:worker_threads'
import { fillOrder, type Order, type Task } from '#core/foundation/base/second-thread.ts'
import { COPY } from '#core/foundation/trees/copy.ts'
import { LINK } from '#core/kernel/journal/steps.ts'
import { INSPECT } from '#core/features/library/inspect.ts'
import { INTEGRITY } from './doctor/integrity.ts'

const TASKS: Task<never, unknown>[] = [INSPECT, COPY, LINK, INTEGRITY]

export function takeOrders(): void {
  parentPort?.on('message', (order: Order<never>) => {
    const task = TASKS.find(({ name }) => name === order.task)
    if (task) void fillOrder(task, order).then((outputs) => outputs && parentPort?.postMessage(outputs))
  })
}
