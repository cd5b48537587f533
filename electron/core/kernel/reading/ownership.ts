import { sep } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { PlacementRow } from '#core/foundation/db/rows.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { hashFolder } from '#core/foundation/trees/tree.ts'
import { isLinkTo } from '#core/kernel/journal/steps.ts'

export const placementsIn = (ctx: Context, dir: string): Map<string, PlacementRow> =>
  new Map(
    ctx.db.all<PlacementRow>('SELECT * FROM sm_placements WHERE dir = ?', dir).map((row) => [row.name, row]),
  )

export const pathOfPlacement = ({ dir, name }: Pick<PlacementRow, 'dir' | 'name'>): string => dir + sep + name

export const isOurLink = (placement: PlacementRow): boolean =>
  placement.mode === 'link' && isLinkTo(pathOfPlacement(placement), placement.written)

/**
 * The one judge of ownership. `ours` means recorded by us and unchanged on disk, and nothing else is ever
 * removed or replaced. `edited` is our copy with someone's changes in it.
 */
export function ownershipOf(
  path: string,
  placement: PlacementRow | undefined,
): 'ours' | 'edited' | 'foreign' | 'vacant' {
  if (placement && isOurLink(placement)) return 'ours'
  const entry = entryAt(path)
  if (!entry) return 'vacant'
  if (placement?.mode !== 'copy' || !entry.isDirectory()) return 'foreign'
  return hashFolder(path) === placement.written && !entryAt(path + sep + '.git') ? 'ours' : 'edited'
}
