import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { encodeLike } from '#core/foundation/skill-text/line-endings.ts'
import { keptBytes, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { snapshotText } from '#core/features/merging/card-list.ts'

/** Passes the picked text files through `edit`, with plain line feeds. Each keeps its line endings and byte order mark. */
export function editTexts(
  snapshots: Snapshots,
  tree: Tree,
  isPicked: (entry: ManifestEntry) => boolean,
  edit: (text: string, path: string) => string | undefined,
): Tree {
  return tree.map((entry) => {
    const text = isPicked(entry) ? snapshotText(snapshots, entry) : null
    const edited = text === null ? undefined : edit(text, entry.path)
    if (edited === undefined || edited === text) return entry
    return { ...entry, hash: snapshots.put(encodeLike(keptBytes(snapshots, entry), edited)) }
  })
}
