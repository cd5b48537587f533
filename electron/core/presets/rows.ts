import type { Draft } from '../operations/draft.ts'
import type { PresetRow } from '../storage/rows.ts'
import { newUid } from '../storage/uid.ts'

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
