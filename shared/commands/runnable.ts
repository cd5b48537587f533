import { z } from 'zod'
import type { Route, Runnable, RunResult } from '../model/runnable.ts'
import { change, diskPath, job, query, skillId } from './declare.ts'

const text = z.string().max(1_000_000)
/** Where the person works. It decides which project's skills count. */
const cwd = diskPath.optional()

export const runnableCommands = {
  /** Without `id`, every skill that has a manifest. */
  'runnables.list': query<Runnable[]>()(() => ({ id: skillId.optional() })),
  /** Trusts the code as it is now. Needs `confirm`. */
  'runnables.trust': change(() => ({ id: skillId, trusted: z.boolean().default(true), cwd })),
  /** Lets the prompt hook run a skill that does not write. */
  'runnables.onPrompt': change(() => ({ id: skillId, allowed: z.boolean() })),
  /** With `confirm`, a person agrees to a write. A `requestId` confirms that pending request, and only once. */
  'runnables.run': job<RunResult>()(() => ({
    id: skillId,
    input: z.record(z.string(), z.unknown()).default({}),
    cwd,
    confirm: z.boolean().optional(),
    requestId: z.string().min(1).max(100).optional(),
  })),
  /** Runs nothing. */
  'runnables.route': query<Route>()(() => ({ text, cwd })),
  /** Routes, and runs if the decision is `run`. */
  'runnables.ask': job<Route & { result: RunResult | null }>()(() => ({
    text,
    cwd,
    confirm: z.boolean().optional(),
  })),
}
