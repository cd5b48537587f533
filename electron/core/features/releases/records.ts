import type { Context } from '#core/foundation/context/context.ts'
import type { Tables } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

export type ReleaseRow = Tables['sm_releases']

export type ReceivedRelease = Pick<ReleaseRow, 'tag' | 'notes' | 'author' | 'at'> & { files: string }

export const releaseRows = (ctx: Context, uid: string): ReleaseRow[] =>
  ctx.db.all('SELECT * FROM sm_releases WHERE skill_uid = ?', uid)

export const receiveRelease = (draft: Draft, uid: string, release: ReceivedRelease): void =>
  draft.put('sm_releases', { ...release, skill_uid: uid, iteration: 0 })

export function retagRelease(draft: Draft, row: ReleaseRow, tag: string): ReleaseRow {
  draft.delete('sm_releases', row)
  draft.put('sm_releases', { ...row, tag })
  return { ...row, tag }
}
