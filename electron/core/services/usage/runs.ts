import type { Context } from '#core/foundation/context/context.ts'
import type { Flag } from '#core/foundation/db/rows.ts'
import { RAN } from '#core/services/candidates/canary.ts'
import type { Use } from './uses.ts'

/** Shown as the tool of a run that followed no agent's load. */
const RUNNER = 'Skills Manager'
/** An agent reads a runnable skill and then calls it, which is one use. */
const SAME_USE_MS = 10 * 60_000

const PLAIN_RUN = { loaded: true, cwd: null, judged: false, corrected: false, typed: false, loads: [] }

const RUNS = `
  SELECT skill_uid AS uid, at, caller IN ('cli', 'mcp') AS mayBeByAgent, status = 'success' AND NOT degraded AS good
  FROM sm_calls WHERE ${RAN} ORDER BY at`

/** Adds a use for each run. The first run after an agent's load only gives that use its outcome. */
export function withRuns(ctx: Context, uses: Use[]): Use[] {
  const runs = ctx.db.all<{ uid: string; at: number; mayBeByAgent: Flag; good: Flag }>(RUNS)
  const called = new Set(runs.map(({ uid }) => uid))
  const unclaimed = Map.groupBy(
    uses.filter(({ uid, loaded }) => loaded && called.has(uid)).sort((a, b) => b.at - a.at),
    ({ uid }) => uid,
  )
  const added: Use[] = []
  for (const { uid, at, mayBeByAgent, good } of runs) {
    const loads = unclaimed.get(uid) ?? []
    while ((loads.at(-1)?.at ?? at) < at - SAME_USE_MS) loads.pop()
    const load = mayBeByAgent && (loads.at(-1)?.at ?? Infinity) <= at ? loads.pop() : undefined
    if (load && !load.judged && !load.corrected) load.good = good === 1
    if (load) continue
    added.push({ uid, tool: RUNNER, at, good: good === 1, ...PLAIN_RUN })
  }
  return [...uses, ...added]
}
