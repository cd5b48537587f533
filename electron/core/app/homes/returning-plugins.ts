import { isFolder, isInside } from '#core/foundation/disk/locate.ts'
import { hashFolder } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { ownSwitches } from '#core/features/settings/switch-edits.ts'
import type { Layout } from '#core/features/targets/layout.ts'

/**
 * Ejecting switches on the plugins that a tidy replaced with copies. This gives, by uid, the folders in which such a
 * copy would then be listed twice. One that the user has changed, or had before, is not among them.
 */
export function foldersOfReturningPlugins(draft: Draft, layout: Layout): Map<string, string[]> {
  const keys = new Set(ownSwitches(draft).flatMap(({ path }) => path))
  const returning = layout.folders.filter(({ vendor }) => vendor?.key && keys.has(vendor.key))
  const rows = draft.ctx.db.all<{ uid: string; skill_uid: string }>('SELECT uid, skill_uid FROM sm_replaced')
  return new Map(
    rows.flatMap(({ uid, skill_uid }) => {
      const [original, copy] = [layout.skills.get(uid), layout.skills.get(skill_uid)]
      if (!original || !copy || original.source_url !== copy.source_url) return []
      const tool = returning.find(({ dir }) => isInside(original.path, dir))?.vendor?.tool
      const isSame =
        tool &&
        isFolder(original.path) &&
        isFolder(copy.path) &&
        hashFolder(original.path) === hashFolder(copy.path)
      if (!isSame) return []
      const folders = layout.folders.filter(
        ({ project, readers }) => !project && readers.some(({ id }) => id === tool),
      )
      return [[copy.uid, folders.map(({ dir }) => dir)] as const]
    }),
  )
}
