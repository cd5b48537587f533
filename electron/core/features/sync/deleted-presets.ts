// Presets that the remote has deleted, as they wait in Review.
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Incoming } from '#shared/model/app.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { planDeletePreset } from '#core/features/targets/presets.ts'
import { readConnection, type SyncedPreset } from './state.ts'

/** No skill's name has a slash. */
const KEY_PREFIX = 'sync:presets/'

export const isPresetKey = (key: string): boolean => key.startsWith(KEY_PREFIX)

export const deletedPresets = (ctx: Context): (SyncedPreset & { preset: string })[] =>
  ctx.db.all(
    `SELECT synced.*, own.name AS preset FROM sm_synced_presets AS synced JOIN sm_presets AS own ON uid = preset_uid
     WHERE remote = ? AND deletion = 'waits' ORDER BY preset`,
    readConnection(ctx)?.remote ?? '',
  )

export const listDeletedPresets = (ctx: Context): Incoming[] =>
  deletedPresets(ctx).map(({ name, preset, remote }) => ({
    kind: 'incoming',
    via: 'sync',
    deletes: 'preset',
    key: KEY_PREFIX + name,
    skill: preset,
    from: remote,
    author: null,
    reason: null,
    diffs: [],
    conflicts: [],
    risks: [],
  }))

function requireWaiting(draft: Draft, key: string): SyncedPreset & { preset: string } {
  const row = deletedPresets(draft.ctx).find(({ name }) => KEY_PREFIX + name === key)
  if (!row) throw new Refusal('error.noLongerWaits')
  return row
}

export async function acceptPresetDeletion(draft: Draft, key: string): Promise<void> {
  const row = requireWaiting(draft, key)
  draft.consent('consent.syncRemovePreset', { preset: row.preset })
  await planDeletePreset(draft, { name: row.preset })
  draft.delete('sm_synced_presets', row)
}

export function rejectPresetDeletion(draft: Draft, key: string): void {
  const row = requireWaiting(draft, key)
  draft.summary = message('op.rejectSynced', { skill: row.preset })
  draft.update('sm_synced_presets', row, { deletion: 'rejected' })
}
