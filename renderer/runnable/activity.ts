import type { RunResult, Values } from '#shared/model/runnable.ts'
import { activityIn } from '../skill/activity.ts'

interface Kept {
  /** What each field holds, where the person has changed it. */
  typed: Map<string, string>
  last: { input: Values; result: RunResult }
}

export const { useActivity, setActivity, perform, announce } = activityIn<'run', Kept>('run')
