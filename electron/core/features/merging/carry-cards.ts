import { join } from 'node:path'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { manifestOfCopy, runCopy, type CopyPlan } from '#core/foundation/trees/copy.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { hashOnceWritten } from '#core/foundation/trees/merge.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { survivingAt } from '#core/kernel/history/iterations.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { isCardFile, mergeWithCards } from './card-list.ts'
import { currentTree } from './write-tree.ts'

/** The folder that replaces a skill: `copy`, with the cards that the skill has gathered. */
export function withCardsOf(
  draft: Draft,
  skill: SkillRow,
  copy: CopyPlan,
): { fill: (to: string) => void; treeHash: string; tree: Tree } {
  const { ctx } = draft
  const theirs = manifestOfCopy(copy, ctx.snapshots)
  const offered = new Set(theirs.map(({ path }) => path))
  const cards = currentTree(ctx, skill).filter(
    (entry) => isCardFile(entry.path) && 'hash' in entry && entry.kept,
  )
  // Where the new version has a link or a file of that name, there is no folder for the cards to stay in.
  const fits = !offered.has('references') && !offered.has('references/retired')
  const mine = fits ? cards : []
  const base = survivingAt(ctx, skill, 1).filter(
    ({ path }) => offered.has(path) && mine.some((card) => card.path === path),
  )
  const changes = changedEntries(theirs, mergeWithCards(ctx.snapshots, { base, mine, theirs }).merged).filter(
    ({ path, after }) => mine.length > 0 && after && isCardFile(path),
  )
  const carried = changes.flatMap(({ after }) => after ?? [])
  const slugs = carried.flatMap(({ path }) => cardAt(path)?.slug ?? [])
  if (slugs.length > 0) draft.notice('notice.cardsCarried', { skill: skill.id, cards: slugs.join(', ') })

  const others = theirs.filter(({ path }) => !carried.some((card) => card.path === path))
  const tree = [...others, ...carried]
  return {
    tree,
    treeHash: hashOnceWritten(tree),
    fill: (to) => {
      runCopy(copy, to)
      for (const { path } of carried) remove(join(to, path))
      writeFolder(ctx.snapshots, carried, to)
    },
  }
}
