import type { Database } from '#core/foundation/db/database.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { rowAt } from '#core/kernel/journal/row-changes.ts'

type Place = Pick<PlacementRow, 'dir' | 'name'>

const rowOf = ({ dir, name }: Place) => rowAt('sm_placements', { dir, name })

/** Counts a link or copy as ours. */
export const recordPlacement = (
  draft: Draft,
  placement: Omit<PlacementRow, 'adopted' | 'trial' | 'pinned'> & Partial<PlacementRow>,
): void =>
  draft.changeRowUnchecked({
    kind: 'put',
    ...rowOf(placement),
    values: { adopted: 0, trial: null, pinned: 0, ...placement },
  })

export const updatePlacement = (
  draft: Draft,
  place: Place,
  values: Partial<Pick<PlacementRow, 'written' | 'adopted'>>,
): void => draft.update('sm_placements', place, values)

/** Whatever is at the place stays, and no longer counts as ours. */
export const forgetPlacement = (draft: Draft, place: Place): void =>
  draft.changeRowUnchecked({ kind: 'delete', ...rowOf(place) })

/** A person has pointed their own link elsewhere. */
export function storeLinkTarget(db: Database, { dir, name }: Place, target: string): void {
  db.run('UPDATE sm_placements SET written = ? WHERE dir = ? AND name = ?', target, dir, name)
}
