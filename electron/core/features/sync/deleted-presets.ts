import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { incomingChange, NO_FILES, type PendingChange } from '#core/features/pending/pending-change.ts'
import { planDeletePreset } from '#core/features/targets/presets.ts'
import { readConnection, type SyncedPreset } from './state.ts'

const WAITING = `SELECT synced.*, own.name AS preset
  FROM sm_synced_presets AS synced JOIN sm_presets AS own ON uid = preset_uid
  WHERE remote = ? AND deletion = 'waits' ORDER BY preset`

/** Presets that the remote has deleted. Their keys cannot be a skill's, since no skill's name has a slash. */
export const deletedPresets = (ctx: Context): PendingChange[] =>
  ctx.db
    .all<SyncedPreset & { preset: string }>(WAITING, readConnection(ctx)?.remote ?? '')
    .map(({ preset, ...row }) =>
      incomingChange(ctx, {
        skill: undefined,
        item: {
          key: `sync:presets/${row.name}`,
          skill: preset,
          via: 'sync',
          from: row.remote,
          deletes: 'preset',
        },
        merge: () => ({
          ...NO_FILES,
          async write(draft) {
            draft.consent('consent.syncRemovePreset', { preset })
            await planDeletePreset(draft, { name: preset })
            draft.delete('sm_synced_presets', row)
          },
        }),
        reject(draft) {
          draft.summary = message('op.rejectSynced', { skill: preset })
          draft.update('sm_synced_presets', row, { deletion: 'rejected' })
        },
      }),
    )
