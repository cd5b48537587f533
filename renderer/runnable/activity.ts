import type { RunResult, Values } from '#shared/model/runnable.ts'
import { activityIn } from '../skill/activity.ts'
import { t } from '../text/language.ts'

interface Kept {
  /** What each field holds, where the person has changed it. */
  typed: Map<string, string>
  /** What routing took from a request. The fields start from it. */
  routed: Values
  last: { input: Values; result: RunResult }
}

const { perform, announce, ...activity } = activityIn<'run', Kept>('run')

export const { useActivity, setActivity } = activity

/** With `requestId`, the person has agreed to that pending write. */
export async function run(id: string, input: Values, requestId?: string): Promise<void> {
  setActivity(id, { last: undefined })
  const confirmation = requestId !== undefined && { confirm: true, requestId }
  const result = await perform(id, 'run', 'runnables.run', { id, input, ...confirmation })
  if (!result) return
  setActivity(id, { last: { input, result } })
  announce(id, `${id}: ${t(`run.status.${result.status}`)}`, ['failed', 'rejected'].includes(result.status))
}
