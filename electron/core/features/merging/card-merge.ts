import { cardAt, cardPath } from '#core/foundation/skill-text/card-paths.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { identityOf, type ManifestEntry } from '#core/foundation/trees/tree.ts'
import { withCardList, withoutCardList } from './card-list.ts'
import type { Sides } from '#core/foundation/skill-text/merge.ts'
import { mergeTrees } from '#core/foundation/trees/merge.ts'

/** Two cards that were written apart and share a name are two lessons, so ours makes room under another. */
function makingRoom({ base, mine, theirs }: Sides<ManifestEntry[]>): ManifestEntry[] {
  const known = new Set(base.map(({ path }) => path))
  const arriving = new Map(theirs.filter(({ path }) => !known.has(path)).map((each) => [each.path, each]))
  const taken = new Set([...base, ...mine, ...theirs].map(({ path }) => path))
  return mine.map((entry) => {
    const [card, rival] = [cardAt(entry.path), arriving.get(entry.path)]
    if (!card || !rival || identityOf(rival) === identityOf(entry)) return entry
    const path = cardPath(
      firstFree(card.slug, (slug) => taken.has(cardPath(slug, card.retired))),
      card.retired,
    )
    taken.add(path)
    return { ...entry, path }
  })
}

/** `mergeTrees` for a source that may have cards of its own. Their list is made afresh, so it cannot conflict. */
export const mergeWithCards: typeof mergeTrees = (snapshots, trees, settlements) => {
  const { merged, conflicts } = mergeTrees(
    snapshots,
    {
      base: withoutCardList(snapshots, trees.base),
      mine: withoutCardList(snapshots, makingRoom(trees)),
      theirs: withoutCardList(snapshots, trees.theirs),
    },
    settlements,
  )
  return { merged: withCardList(snapshots, merged, trees.mine), conflicts }
}
