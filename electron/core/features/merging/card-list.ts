import type { Snapshots } from '#core/foundation/db/snapshots.ts'
import { editableText } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH, cardAt, cardPath } from '#core/foundation/skill-text/card-paths.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import type { Sides } from '#core/foundation/skill-text/merge.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { byPath, mergeTrees } from '#core/foundation/trees/merge.ts'
import { identityOf, keptBytes, type ManifestEntry, type Tree } from '#core/foundation/trees/tree.ts'
import { cardFrom, indexText, ownTextOfIndex } from '#core/services/cards/card-index.ts'

export const isCardFile = (path: string): boolean => path === CARD_INDEX_PATH || cardAt(path) !== undefined

export function snapshotText(snapshots: Snapshots, entry: ManifestEntry | undefined): string | null {
  const bytes = keptBytes(snapshots, entry)
  const text = bytes && editableText(bytes)
  return text && withLineFeeds(text)
}

const indexIn = (tree: Tree): ManifestEntry | undefined => tree.find(({ path }) => path === CARD_INDEX_PATH)

export function textEntry(snapshots: Snapshots, path: string, text: string): ManifestEntry {
  return { path, hash: snapshots.put(Buffer.from(text)), mode: 0o644, kept: true }
}

const indexOf = (snapshots: Snapshots, text: string | null): ManifestEntry | undefined =>
  text === null ? undefined : textEntry(snapshots, CARD_INDEX_PATH, text)

const withIndex = (tree: Tree, index: ManifestEntry | undefined): Tree =>
  [...tree.filter(({ path }) => path !== CARD_INDEX_PATH), ...(index ? [index] : [])].sort(byPath)

/** The tree as it is compared and merged: of the card index, only what a person wrote. */
export function withoutCardList(snapshots: Snapshots, tree: Tree): Tree {
  const text = snapshotText(snapshots, indexIn(tree))
  if (text === null) return tree.toSorted(byPath)
  return withIndex(tree, indexOf(snapshots, ownTextOfIndex(text)))
}

/** Puts the list back into a merged tree that replaces `previous`. It is made afresh only if the cards differ. */
export function withCardList(snapshots: Snapshots, tree: Tree, previous: Tree): Tree {
  const before = withoutCardList(snapshots, previous)
  if (!changedEntries(before, tree).some(({ path }) => isCardFile(path)))
    return withIndex(tree, indexIn(previous))
  return withFreshCardList(snapshots, tree, previous)
}

/** The same, but the list is always made from the cards of `tree`. */
export function withFreshCardList(snapshots: Snapshots, tree: Tree, previous: Tree): Tree {
  const wasWritten = indexIn(withoutCardList(snapshots, previous))
  const index = indexIn(tree) ?? (wasWritten ? undefined : indexIn(previous))
  const existing = snapshotText(snapshots, index)
  if (index && existing === null) return tree
  const cards = tree.toSorted(byPath).flatMap((entry) => {
    const card = cardAt(entry.path)
    const text = card ? snapshotText(snapshots, entry) : null
    return (text !== null && cardFrom(entry.path, text)) || []
  })
  return withIndex(tree, indexOf(snapshots, indexText(existing, cards)))
}

/** If both sides added different cards under one name, ours is renamed so that both are kept. */
function withClashingCardsRenamed({ base, mine, theirs }: Sides<Tree>): Tree {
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
      mine: withoutCardList(snapshots, withClashingCardsRenamed(trees)),
      theirs: withoutCardList(snapshots, trees.theirs),
    },
    settlements,
  )
  return { merged: withCardList(snapshots, merged, trees.mine), conflicts }
}
