import type { Context } from '#core/foundation/context/context.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { RAN } from '#core/services/candidates/canary.ts'
import { usesBetween, type Use } from './uses.ts'

/** Shown as the tool of a run that followed no agent's load. */
const RUNNER = 'Skills Manager'
/** An agent reads a runnable skill and then calls it, which is one use. */
const SAME_USE_MS = 10 * 60_000

const RUNS = `
  SELECT skill_uid AS uid, at, caller IN ('cli', 'mcp') AS mayBeByAgent, status = 'success' AND NOT degraded AS good
  FROM sm_calls WHERE ${RAN} ORDER BY at`

interface Runs {
  /** Each is a use of its own. */
  alone: Pick<Use, 'uid' | 'tool' | 'at' | 'good'>[]
  /** The uses whose outcome a run has turned into the opposite. */
  overturned: Use[]
}

/** The first run after an agent's load only gives that use its outcome. The call log keeps 90 days. */
export function runsAsUses(ctx: Context): Runs {
  const all = ctx.db.all<{ uid: string; at: number; mayBeByAgent: Flag; good: Flag }>(RUNS)
  const { alone, overturned }: Runs = { alone: [], overturned: [] }
  for (const [uid, runs] of Map.groupBy(all, (run) => run.uid)) {
    const loads = usesBetween(ctx, uid, (runs[0]?.at ?? 0) - SAME_USE_MS, runs.at(-1)?.at)
      .filter(({ loaded }) => loaded)
      .sort((a, b) => b.at - a.at)
    for (const { at, mayBeByAgent, good } of runs) {
      while ((loads.at(-1)?.at ?? at) < at - SAME_USE_MS) loads.pop()
      const load = mayBeByAgent && (loads.at(-1)?.at ?? Infinity) <= at ? loads.pop() : undefined
      if (!load) alone.push({ uid, tool: RUNNER, at, good: good === 1 })
      else if (!load.judged && !load.corrected && load.good !== (good === 1)) overturned.push(load)
    }
  }
  return { alone, overturned }
}
