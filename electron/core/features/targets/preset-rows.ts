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

/** The name counts too, so that undo cannot bring back a preset whose name another has taken. */
export function aboutPreset(draft: Draft, { uid, name }: Pick<PresetRow, 'uid' | 'name'>): void {
  draft.subjects.add(`preset:${uid}`).add(`preset-name:${name.toLowerCase()}`)
}
