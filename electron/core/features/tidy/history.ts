// What the tools' own records say of which skills are in use.
import { DAY_MS, USAGE_WINDOW_DAYS } from '#shared/score.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import { unbrokenPeriods } from '#core/services/usage/observed.ts'
import { runsAsUses } from '#core/services/usage/runs.ts'
import { lastLoads, namesCalled, rememberedUses } from '#core/services/usage/summary.ts'
import type { Layout } from '#core/features/targets/layout.ts'

/** The least time that a skill must have been on offer before it counts as unused. */
export const FAIR_CHANCE_MS = 7 * DAY_MS

const COPIES_FROM_PLUGINS = `SELECT copy.uid FROM sm_replaced old JOIN sm_skills copy ON copy.uid = old.skill_uid
  WHERE instr(old.id, copy.source_url || ':') = 1`

export interface InUse {
  /** `own`: the tool's history. `others`: every tool's, because its own says too little. `none`: there is none. */
  source: 'own' | 'others' | 'none'
  days: number
  uids: Set<string>
  /** The names that those skills have or were called by. An edited copy is in use if its name is. */
  names: Set<string>
  /** The names that any tool has called. Another tool may read the same folder. */
  calledAnywhere: Set<string>
}

/** Gives the skills in use, for a tool's id. */
export function readHistory({ ctx, skills }: Layout): (tool: string) => InUse {
  const periods = unbrokenPeriods(ctx)
  const uses: { uid?: string; name?: string; tool: string; at: number }[] = [
    ...lastLoads(ctx),
    ...runsAsUses(ctx).alone,
    // A name that several skills share counts as a use of none of them, but it does say that one is needed.
    ...namesCalled(ctx),
    ...rememberedUses(ctx),
  ]
  // Counted back from a tool's last record, so that a tool that has lain idle keeps what it used then.
  const recent = uses.filter(
    ({ tool, at }) => at >= (periods.get(tool)?.to ?? ctx.now()) - USAGE_WINDOW_DAYS * DAY_MS,
  )
  const spanOf = (tool: string): number => {
    const { from = 0, to = 0 } = periods.get(tool) ?? {}
    return to - from
  }
  const isTelling = (tool: string): boolean =>
    spanOf(tool) >= FAIR_CHANCE_MS || (periods.has(tool) && recent.some((use) => use.tool === tool))
  // A plugin's skill is called with its prefix, so its use says nothing of a namesake. Nor does that of
  // the copy that an earlier tidy made of it.
  const copies = new Set(ctx.db.all<{ uid: string }>(COPIES_FROM_PLUGINS).map(({ uid }) => uid))
  const plainNameOf = (uid: string): string | undefined => {
    const skill = skills.get(uid)
    return skill?.kind === 'plugin' || copies.has(uid) ? undefined : skill?.link_name
  }
  const hasAny = recent.length > 0 || periods.keys().some(isTelling)
  const calledAnywhere = new Set(recent.flatMap(({ name }) => name ?? []))

  return (tool) => {
    const source = isTelling(tool) ? 'own' : hasAny ? 'others' : 'none'
    // A run from the command line or the app belongs to no tool.
    const counted = recent.filter((use) => source !== 'own' || use.tool === tool || !findClient(use.tool))
    const uids = new Set(counted.flatMap(({ uid }) => uid ?? []))
    // A tool without the plugin may have the very same skill in its own folder.
    const ofPlugins = new Set(
      [...uids]
        .map((uid) => skills.get(uid))
        .flatMap((skill) => (skill?.kind === 'plugin' && skill.tree_hash) || []),
    )
    if (source === 'others')
      for (const { uid, tree_hash } of skills.values())
        if (tree_hash && ofPlugins.has(tree_hash)) uids.add(uid)
    return {
      source,
      days: Math.max(1, Math.round(spanOf(tool) / DAY_MS)),
      uids,
      names: new Set(counted.flatMap(({ uid = '', name }) => name ?? plainNameOf(uid) ?? [])),
      calledAnywhere,
    }
  }
}
