// What agents tell our MCP server.
import { randomUUID } from 'node:crypto'
import { DAY_MS } from '#shared/score.ts'
import { describeMcpCall } from '#core/foundation/clients/caller.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { flag, type SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import type { UsageEvent } from '#core/foundation/transcripts/event.ts'
import { EventRecorder } from './events.ts'
import { mayBeSameTool, servedId } from './reconcile.ts'
import { usesBetween, withLoads } from './uses.ts'

/** An agent cannot be speaking of a use that is older than this. */
const RECENT_MS = DAY_MS

interface Load {
  tool: string
  skill: SkillRow
  cwd?: string | undefined
  /** The request's `_meta`. */
  meta?: unknown
}

/** Call it only for a load that succeeded, and not for a skill's other files. */
export function recordMcpLoad(ctx: Context, { tool, skill, cwd, meta }: Load): void {
  const { id = randomUUID(), turn = '' } = describeMcpCall(meta)
  const event: UsageEvent = {
    id: servedId(id),
    turn,
    kind: 'served',
    status: 'ok',
    name: skill.link_name,
    path: skill.path,
    cwd,
    at: ctx.now(),
  }
  ctx.db.write(() => new EventRecorder(ctx).record(tool, event, null))
}

/** Rates the skill's latest use in that tool, preferring one in the agent's own folder. False if none is recent. */
export function recordOutcome(
  ctx: Context,
  { tool, skill, good, cwd }: Omit<Load, 'meta'> & { good: boolean },
): boolean {
  const recent = usesBetween(ctx, skill.uid, ctx.now() - RECENT_MS).filter(
    (use) => use.loaded && mayBeSameTool(use.tool, tool),
  )
  // Another conversation may have used the skill since, and during a trial another version of it.
  const latest =
    recent.findLast((use) => cwd && use.cwd && isInside(realPath(use.cwd), realPath(cwd))) ?? recent.at(-1)
  if (!latest) return false
  // Every event gets the verdict, because a later report may move or cancel any one of them.
  ctx.db.write(() => {
    for (const { serial } of withLoads(ctx, [latest]).flatMap(({ loads }) => loads))
      ctx.db.run('INSERT OR REPLACE INTO sm_verdicts VALUES (?, ?)', serial, flag(good))
  })
  return true
}
