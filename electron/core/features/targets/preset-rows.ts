import type { PresetRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'

export const newPreset = (name: string): PresetRow => ({
  uid: newUid(),
  name,
  top: null,
  follow: 0,
  members: '[]',
})
