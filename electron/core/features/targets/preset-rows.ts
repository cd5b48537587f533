import { basename } from 'node:path'
import type { PresetRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import type { Target } from './layout.ts'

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

/** Adopting and tidying make presets of such names, to record what a folder held. */
export const automaticName = (what: 'Found' | 'Kept', { tool, project }: Target): string =>
  `${what} in ${tool.name}${project ? ` (${basename(project)})` : ''}`

/** Nobody chose the members of such a preset. Earlier ones are named like `cursor-adopted`. */
export const isAutomatic = (preset: string): boolean =>
  /^(Found|Kept) in |-(adopted|tidy)(-\d+)?$/.test(preset)
