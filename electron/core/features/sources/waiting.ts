import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Incoming } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow, type Tables } from '#core/foundation/db/rows.ts'
import { diffOfEntries } from '#core/foundation/trees/diff.ts'
import { loadManifest } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import type { StoredOrigin } from '#core/kernel/skills/origin.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { assertNoConflicts } from '#core/foundation/trees/merge.ts'
import { mergeUpdate, takeUpdate } from './update.ts'

const WAITING = 'FROM sm_updates WHERE skill_uid IN (SELECT uid FROM sm_skills WHERE NOT missing)'
const KEY_PREFIX = 'update:'

export const countWaitingUpdates = (ctx: Context): number =>
  ctx.db.get<{ count: number }>(`SELECT count(*) AS count ${WAITING}`)?.count ?? 0

/** Merged afresh each time, because the skill may have been edited while the update waited. */
function open(
  ctx: Context,
  row: Tables['sm_updates'],
  skill: SkillRow,
  settlements?: ParsedInput<'incoming.accept'>['settlements'],
) {
  const origin = JSON.parse(row.origin) as StoredOrigin
  return {
    origin,
    update: mergeUpdate(
      ctx,
      skill,
      loadManifest(ctx, row.base),
      loadManifest(ctx, origin.base ?? ''),
      settlements,
    ),
  }
}

export function listWaitingUpdates(ctx: Context): Incoming[] {
  return ctx.db.all<Tables['sm_updates']>(`SELECT * ${WAITING}`).flatMap((row) => {
    const skill = skillByUid(ctx, row.skill_uid)
    if (!skill) return []
    const { origin, update } = open(ctx, row, skill)
    const diffs = update.changes.map((change) => diffOfEntries(ctx.snapshots, change))
    const { conflicts, risks } = update
    return [
      {
        kind: 'incoming',
        via: 'update',
        key: KEY_PREFIX + skill.uid,
        skill: skill.id,
        from: origin.url,
        author: null,
        reason: null,
        diffs,
        conflicts,
        risks,
      },
    ]
  })
}

function requireWaiting(draft: Draft, key: string): { row: Tables['sm_updates']; skill: SkillRow } {
  const row = draft.ctx.db.get<Tables['sm_updates']>(
    `SELECT * ${WAITING} AND skill_uid = ?`,
    key.slice(KEY_PREFIX.length),
  )
  const skill = row && skillByUid(draft.ctx, row.skill_uid)
  if (!row || !skill) throw new Refusal('error.noLongerWaits')
  draft.about(skill)
  return { row, skill }
}

export async function planAcceptUpdate(
  draft: Draft,
  { key, settlements }: ParsedInput<'incoming.accept'>,
): Promise<void> {
  const { row, skill } = requireWaiting(draft, key)
  const { origin, update } = open(draft.ctx, row, await refreshSkill(draft.ctx, skill), settlements)
  assertNoConflicts(skill, update.conflicts)
  draft.summary = message('op.update', { count: 1, skill: skill.id })
  takeUpdate(draft, update, origin)
  const dismissed = [...parseList(skill.dismissed_risks), ...update.risks.map((risk) => risk.key)]
  draft.update('sm_skills', skill, { dismissed_risks: JSON.stringify(dismissed) })
}

export function planRejectUpdate(draft: Draft, { key }: { key: string }): void {
  const { row, skill } = requireWaiting(draft, key)
  draft.summary = message('op.rejectUpdate', { skill: skill.id })
  draft.delete('sm_updates', row)
}
