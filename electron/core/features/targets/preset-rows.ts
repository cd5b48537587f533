import type { PresetRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

export const newPreset = (name: string): PresetRow => ({
  uid: newUid(),
  name,
  top: null,
  follow: 0,
  members: '[]',
})

export const savePreset = (draft: Draft, preset: PresetRow): void => draft.put('sm_presets', preset)

export const updatePreset = (draft: Draft, preset: PresetRow, values: Partial<PresetRow>): void =>
  draft.update('sm_presets', preset, values)

/** Adopting and tidying make these, to record what a folder held. Nobody chose their members. */
export const isAutomatic = (preset: string): boolean => /-(adopted|tidy)(-\d+)?$/.test(preset)
